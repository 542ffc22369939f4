//! The inputs that a run may vary: the type of the key, the size and number of values, and the skew.

use anyhow::{Result, bail};
use clap::{Args, ValueEnum, value_parser};
use fastrand::Rng;

use crate::keys::KeyType;
use crate::results::grouped;
use crate::values::Texts;

#[derive(Clone, Copy, PartialEq, Eq, Args)]
pub struct Inputs {
    /// The type of the partition key.
    #[arg(long, value_name = "TYPE", value_enum, default_value_t = Self::METHOD.key_type)]
    pub key_type: KeyType,
    /// The size of each text value.
    #[arg(long, value_name = "BYTES", default_value_t = Self::METHOD.value_size)]
    #[arg(value_parser = value_parser!(u64).range(10..=1 << 20))]
    value_size: u64,
    /// Text columns in a row.
    #[arg(long, default_value_t = Self::METHOD.columns, value_parser = value_parser!(u64).range(1..=200))]
    columns: u64,
    /// How requests are spread over the rows.
    #[arg(long, value_enum, default_value_t = Self::METHOD.skew)]
    pub skew: Skew,
}

/// Each workload lists those that bear on it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Input {
    Key,
    Values,
    Skew,
}

impl Inputs {
    const METHOD: Self = Self { key_type: KeyType::Text, value_size: 40, columns: 5, skew: Skew::Uniform };

    /// Those that differ from the method's, with their names in a report.
    pub fn varied(self) -> impl Iterator<Item = (Input, String)> {
        let Self { key_type, value_size, columns, skew } = self;
        let values = format!("{columns} × {} B", grouped(value_size));
        let all = [
            (key_type != Self::METHOD.key_type, Input::Key, format!("{} key", key_type.name())),
            ((value_size, columns) != (Self::METHOD.value_size, Self::METHOD.columns), Input::Values, values),
            (skew != Self::METHOD.skew, Input::Skew, "Zipf".into()),
        ];
        all.into_iter().filter(|(differs, ..)| *differs).map(|(_, input, name)| (input, name))
    }

    /// A figure must not carry a condition that had no effect on it.
    pub fn check_among(self, taken: &[Input], workload: &str) -> Result<()> {
        match self.varied().find(|(input, _)| !taken.contains(input)) {
            Some((_, name)) => bail!("{workload} does not take the input \"{name}\""),
            None => Ok(()),
        }
    }

    /// Tells tables of this shape from those of others. Empty for the method's.
    pub fn suffix(self) -> String {
        if (Self { skew: Self::METHOD.skew, ..self }) == Self::METHOD {
            return String::new();
        }
        format!("_{}_{}x{}", self.key_type.name(), self.columns, self.value_size)
    }

    /// What a client sends of one row, taking every key to be as long as the method's.
    pub fn row_bytes(self) -> u64 {
        size_of::<crate::values::Key>() as u64 + self.columns * self.value_size
    }

    /// Fewer rows where they are larger than the method's, so that a table keeps its size.
    pub fn shrink(self, rows: u64) -> u64 {
        (rows * Self::METHOD.row_bytes() / self.row_bytes()).max(10).min(rows)
    }

    /// Padded, so that `SELECT *` gives the columns in this order.
    pub fn column_names(self) -> Vec<String> {
        let digits = (self.columns - 1).to_string().len();
        (0..self.columns).map(|column| format!("c{column:0digits$}")).collect()
    }

    pub fn texts(self) -> Texts {
        Texts::new(self.columns as usize, self.value_size as usize)
    }
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum Skew {
    Uniform,
    /// The nth most wanted row gets about 1/n of the requests of the first.
    Zipf,
}

impl Skew {
    /// A number below `rows`.
    pub fn pick(self, random: &mut Rng, rows: u64) -> u64 {
        /// A prime above any count of rows, so that the wanted rows are scattered and none is left out.
        const SCATTER: u64 = 2_654_435_761;
        match self {
            Self::Uniform => random.u64(..rows),
            // The inverse of the distribution whose density is 1/x.
            Self::Zipf => ((rows + 1) as f64).powf(random.f64()) as u64 * SCATTER % rows,
        }
    }

    /// The key of a write. Unskewed writes cycle through the keys, and so reach them all.
    pub fn key_of_write(self, number: u64, keys: u64) -> u64 {
        match self {
            Self::Uniform => number % keys,
            Self::Zipf => self.pick(&mut Rng::with_seed(number), keys),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn zipf_gives_each_decade_of_rows_an_equal_share_and_reaches_every_row() {
        let mut counts = [0; 999];
        for number in 0..300_000 {
            counts[Skew::Zipf.key_of_write(number, 999) as usize] += 1;
        }
        counts.sort_by(|a, b| b.cmp(a));
        for decade in [0..9, 9..99, 99..999] {
            assert!((97_000..103_000).contains(&counts[decade].iter().sum::<u32>()));
        }
        assert!(!counts.contains(&0));
    }
}
