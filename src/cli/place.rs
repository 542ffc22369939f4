//! The options by which a command says which node it means.

use std::path::PathBuf;

use clap::Args;

use crate::base::settings::Sources;

// A doc comment would replace the help text of each command that has this.
#[derive(Args)]
pub struct Place {
    /// A YAML file of settings, which may be a cassandra.yaml
    #[arg(long, value_name = "FILE")]
    pub config: Option<PathBuf>,
    /// The node's data directory [default: data]
    #[arg(long, value_name = "DIR")]
    pub data_dir: Option<String>,
}

impl Place {
    pub fn sources(&self) -> Sources {
        let variables = std::env::vars_os()
            .map(|(name, value)| (name.to_string_lossy().into_owned(), value.to_string_lossy().into_owned()));
        let flags = self.data_dir.clone().map(|path| ("data_dir", path));
        Sources {
            file: self.config.clone(),
            variables: variables.collect(),
            flags: flags.into_iter().collect(),
        }
    }
}
