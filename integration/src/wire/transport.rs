//! A blocking socket, with or without TLS.
//!
//! A read hands on all that it can decrypt, so polling the socket tells whether there is more.

use std::io::{self, BufRead, ErrorKind, Read, Write};
use std::net::{TcpStream, ToSocketAddrs};
use std::sync::Arc;
use std::time::Duration;

use rustls::client::danger::{HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier};
use rustls::crypto::{WebPkiSupportedAlgorithms, aws_lc_rs, verify_tls12_signature, verify_tls13_signature};
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, ServerName, UnixTime};
use rustls::{CertificateError, ClientConfig, ClientConnection, DigitallySignedStruct, SignatureScheme};

const TIMEOUT: Duration = Duration::from_secs(120);
const READ_BYTES_MIN: usize = 256 << 10;

/// Bytes that have arrived and are not yet handed out.
#[derive(Default)]
pub(super) struct Buffer {
    bytes: Vec<u8>,
    start: usize,
    end: usize,
}

impl Buffer {
    pub fn pending(&self) -> &[u8] {
        &self.bytes[self.start..self.end]
    }

    pub fn take(&mut self, length: usize) -> &[u8] {
        self.start += length;
        &self.bytes[self.start - length..self.start]
    }

    /// At least `length` bytes after those pending, to be reported with [`Self::filled`].
    pub fn room(&mut self, length: usize) -> &mut [u8] {
        if self.start > 0 {
            self.bytes.copy_within(self.start..self.end, 0);
            (self.start, self.end) = (0, self.end - self.start);
        }
        if self.bytes.len() < self.end + length {
            self.bytes.resize(2 * self.end + length, 0);
        }
        &mut self.bytes[self.end..]
    }

    pub fn filled(&mut self, length: usize) {
        self.end += length;
    }

    pub fn push(&mut self, bytes: &[u8]) {
        self.room(bytes.len())[..bytes.len()].copy_from_slice(bytes);
        self.filled(bytes.len());
    }

    fn read_from(&mut self, socket: &mut TcpStream) -> io::Result<()> {
        match socket.read(self.room(READ_BYTES_MIN)) {
            // A read with a timeout is not resumed when the process is stopped and continued.
            Err(error) if error.kind() == ErrorKind::Interrupted => return self.read_from(socket),
            Ok(0) => return Err(ErrorKind::UnexpectedEof.into()),
            length => self.filled(length?),
        }
        Ok(())
    }
}

pub(super) struct Transport {
    pub socket: TcpStream,
    /// With the records that have been read.
    tls: Option<(ClientConnection, Buffer)>,
}

impl Transport {
    pub fn connect(address: impl ToSocketAddrs, tls: Option<&Tls>) -> io::Result<Self> {
        let mut socket = TcpStream::connect(address)?;
        socket.set_nodelay(true)?;
        socket.set_read_timeout(Some(TIMEOUT))?;
        socket.set_write_timeout(Some(TIMEOUT))?;
        let Some(Tls(config)) = tls else { return Ok(Self { socket, tls: None }) };
        let name = ServerName::from(socket.peer_addr()?.ip());
        let mut session = ClientConnection::new(config.clone(), name).map_err(io::Error::other)?;
        session.set_buffer_limit(None);
        while session.is_handshaking() {
            session.complete_io(&mut socket)?;
        }
        Ok(Self { socket, tls: Some((session, Buffer::default())) })
    }

    pub fn write(&mut self, bytes: &[u8]) -> io::Result<()> {
        let Some((session, _)) = &mut self.tls else { return self.socket.write_all(bytes) };
        session.writer().write_all(bytes)?;
        while session.wants_write() {
            session.write_tls(&mut self.socket)?;
        }
        Ok(())
    }

    /// Reads from the socket once. With TLS that may add nothing.
    pub fn read(&mut self, into: &mut Buffer) -> io::Result<()> {
        let Some((session, records)) = &mut self.tls else { return into.read_from(&mut self.socket) };
        records.read_from(&mut self.socket)?;
        let mut records = records.take(records.pending().len());
        while !records.is_empty() {
            if session.read_tls(&mut records)? == 0 {
                return Err(ErrorKind::UnexpectedEof.into());
            }
            session.process_new_packets().map_err(io::Error::other)?;
            let mut reader = session.reader();
            while let Ok(plain @ [_, ..]) = reader.fill_buf() {
                let length = plain.len();
                into.push(plain);
                reader.consume(length);
            }
        }
        Ok(())
    }
}

/// TLS to a server whose certificate is known.
#[derive(Clone)]
pub struct Tls(Arc<ClientConfig>);

impl Tls {
    /// Accepts the first certificate of a PEM file, whoever signed it and whatever names it has.
    pub fn trusting(path: &str) -> io::Result<Self> {
        let certificate = CertificateDer::from_pem_file(path).map_err(io::Error::other)?;
        let provider = aws_lc_rs::default_provider();
        let verifier = Pinned { certificate, algorithms: provider.signature_verification_algorithms };
        let builder =
            ClientConfig::builder_with_provider(provider.into()).with_safe_default_protocol_versions();
        let builder = builder.map_err(io::Error::other)?.dangerous();
        Ok(Self(builder.with_custom_certificate_verifier(Arc::new(verifier)).with_no_client_auth().into()))
    }
}

#[derive(Debug)]
struct Pinned {
    certificate: CertificateDer<'static>,
    algorithms: WebPkiSupportedAlgorithms,
}

impl ServerCertVerifier for Pinned {
    fn verify_server_cert(
        &self,
        certificate: &CertificateDer,
        _chain: &[CertificateDer],
        _name: &ServerName,
        _ocsp: &[u8],
        _now: UnixTime,
    ) -> Result<ServerCertVerified, rustls::Error> {
        if certificate[..] == self.certificate[..] {
            Ok(ServerCertVerified::assertion())
        } else {
            Err(CertificateError::UnknownIssuer.into())
        }
    }

    fn verify_tls12_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, rustls::Error> {
        verify_tls12_signature(message, certificate, signature, &self.algorithms)
    }

    fn verify_tls13_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, rustls::Error> {
        verify_tls13_signature(message, certificate, signature, &self.algorithms)
    }

    fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
        self.algorithms.supported_schemes()
    }
}
