//! Reads Cassandra's `client_encryption_options`. While TLS is on, an option that cannot be honoured is refused.

use std::fmt::Display;
use std::path::PathBuf;

use config::{Map, Value, ValueKind};
use itertools::Itertools;
use rustls::crypto::aws_lc_rs::ALL_CIPHER_SUITES;
use rustls::{ProtocolVersion, SupportedCipherSuite};

use crate::base::{Error, Result};

const GROUP: &str = "client_encryption_options";

/// These only tell Java how to open its stores, and protect nothing once those are PEM files in clear.
const NEEDLESS: [&str; 6] = [
    "keystore_password",
    "truststore_password",
    "outbound_keystore",
    "outbound_keystore_password",
    "store_type",
    "algorithm",
];

/// The factories of Cassandra that only load files.
const FACTORIES: [&str; 2] = ["DefaultSslContextFactory", "PEMBasedSslContextFactory"];

#[derive(Clone, Debug, PartialEq)]
pub struct ClientEncryption {
    /// Whether clients without TLS are served too.
    pub optional: bool,
    /// The private key and its chain of certificates.
    pub keystore: PathBuf,
    /// Given if clients must show a certificate from one of these authorities.
    pub truststore: Option<PathBuf>,
    /// A version of TLS is on if it has a suite here.
    pub cipher_suites: Vec<SupportedCipherSuite>,
}

impl ClientEncryption {
    /// Takes the group out of `values`, along with the variables that set its options. `None` if TLS is off.
    pub(super) fn take(values: &mut Map<String, Value>, warnings: &mut Vec<String>) -> Result<Option<Self>> {
        let mut options = Options::take(values);
        let (enabled, optional) = (options.flag("enabled")?, options.flag("optional")?);
        if !enabled && !optional {
            return Ok(None);
        }
        options.check_factory()?;
        let keystore = options.path("keystore").ok_or_else(|| Self::refusal("it needs a `keystore`"))?;
        let (checks_clients, truststore) = (options.flag("require_client_auth")?, options.path("truststore"));
        if checks_clients && truststore.is_none() {
            return Err(Self::refusal("`require_client_auth` needs a `truststore`"));
        }
        if options.flag("require_endpoint_verification")? && checks_clients {
            return Err(Self::refusal("it does not have `require_endpoint_verification`"));
        }
        let cipher_suites = options.cipher_suites(warnings)?;
        if let Some(key) = options.0.keys().filter(|key| !NEEDLESS.contains(&key.as_str())).min() {
            return Err(Self::refusal(format!("it does not have `{key}`")));
        }
        if optional {
            warnings
                .push(format!("{GROUP} is optional: a client can do without TLS and without a certificate"));
        }
        Ok(Some(Self {
            optional,
            keystore,
            truststore: truststore.filter(|_| checks_clients),
            cipher_suites,
        }))
    }

    pub fn refusal(cause: impl Display) -> Error {
        Error::Config(format!("Ilion cannot honour `{GROUP}`: {cause}"))
    }
}

/// As Java names it.
pub fn protocol_name(suite: SupportedCipherSuite) -> &'static str {
    if suite.version().version == ProtocolVersion::TLSv1_3 { "TLSv1.3" } else { "TLSv1.2" }
}

/// As Java and the standards name it.
pub fn cipher_suite_name(suite: SupportedCipherSuite) -> String {
    format!("{:?}", suite.suite()).replace("TLS13_", "TLS_")
}

/// The options that have not been read yet.
struct Options(Map<String, Value>);

impl Options {
    fn take(values: &mut Map<String, Value>) -> Self {
        let mut options = match values.remove(GROUP) {
            Some(Value { kind: ValueKind::Table(options), .. }) => options,
            switch => switch.into_iter().map(|switch| ("enabled".to_owned(), switch)).collect(),
        };
        values.retain(|key, value| {
            let option = key.strip_prefix(GROUP).and_then(|rest| rest.strip_prefix('_'));
            option.map(|option| options.insert(option.to_owned(), value.clone())).is_none()
        });
        options.retain(|_, value| value.kind != ValueKind::Nil);
        Self(options)
    }

    fn flag(&mut self, key: &str) -> Result<bool> {
        let Some(value) = self.0.remove(key) else { return Ok(false) };
        let refusal = ClientEncryption::refusal(format!("`{key}` is {value}, not true or false"));
        value.into_bool().map_err(|_| refusal)
    }

    fn path(&mut self, key: &str) -> Option<PathBuf> {
        self.0.remove(key).map(|value| value.to_string().into())
    }

    /// A list, or one text with commas, which is all that a variable can hold.
    fn names(&mut self, key: &str) -> Vec<String> {
        let items = self.0.remove(key).map_or_else(Vec::new, |value| match value.kind {
            ValueKind::Array(items) => items,
            _ => vec![value],
        });
        let text = items.iter().map(Value::to_string).join(",");
        text.split(',').map(str::trim).filter(|name| !name.is_empty()).map(str::to_owned).collect()
    }

    fn check_factory(&mut self) -> Result<()> {
        let Some(factory) = self.0.remove("ssl_context_factory") else { return Ok(()) };
        let mut fields =
            factory.clone().into_table().unwrap_or_else(|_| [("class_name".into(), factory)].into());
        let class = fields.remove("class_name").map(|class| class.to_string()).unwrap_or_default();
        if !class.trim().rsplit('.').next().is_some_and(|class| FACTORIES.contains(&class)) {
            let factories = FACTORIES.join(" and ");
            return Err(ClientEncryption::refusal(format!(
                "`ssl_context_factory` is {class:?}, and it stands in only for {factories}"
            )));
        }
        let parameters = fields.remove("parameters").and_then(|parameters| parameters.into_table().ok());
        match parameters.unwrap_or_default().into_keys().filter(|key| !key.ends_with("_password")).min() {
            None => Ok(()),
            Some(key) => Err(ClientEncryption::refusal(format!(
                "it reads keys and certificates from the files `keystore` and `truststore`, not from the \
                 parameter `{key}`"
            ))),
        }
    }

    /// Those that the lists of protocols and suites allow. The lists can only narrow the choice.
    fn cipher_suites(&mut self, warnings: &mut Vec<String>) -> Result<Vec<SupportedCipherSuite>> {
        let mut protocols = [self.names("accepted_protocols"), self.names("protocol")].concat();
        protocols.retain(|name| !name.eq_ignore_ascii_case("TLS"));
        let names = self.names("cipher_suites");
        let allows = |list: &[String], name: &str| {
            list.is_empty() || list.iter().any(|listed| listed.eq_ignore_ascii_case(name))
        };
        let is_allowed = |&suite: &SupportedCipherSuite| {
            allows(&protocols, protocol_name(suite)) && allows(&names, &cipher_suite_name(suite))
        };
        let suites: Vec<_> = ALL_CIPHER_SUITES.iter().copied().filter(is_allowed).collect();
        let is_on = |name: &str| {
            suites.iter().any(|&suite| {
                name.eq_ignore_ascii_case(protocol_name(suite))
                    || name.eq_ignore_ascii_case(&cipher_suite_name(suite))
            })
        };
        let off = protocols.iter().chain(&names).map(String::as_str).filter(|name| !is_on(name)).join(", ");
        if suites.is_empty() {
            return Err(ClientEncryption::refusal(format!(
                "it has TLSv1.3, and TLSv1.2 with ECDHE and GCM or ChaCha20, and none of that is among {off}"
            )));
        }
        if !off.is_empty() {
            warnings.push(format!("{GROUP} lists protocols or cipher suites that stay off: {off}"));
        }
        Ok(suites)
    }
}
