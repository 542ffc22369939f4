//! One connection for the untimed work around a workload: schema, operations and read-backs.

use std::process::{Command, Stdio};

use anyhow::{Context, Result, bail, ensure};
use ilion_integration::wire::{Client, Outcome, Parameters, Row, Statement};

use crate::options::Plan;
use crate::process::Process;
use crate::values::shown;

/// The default of the stock drivers.
pub const PAGE_SIZE: i32 = 5_000;

/// In the statements that it takes, `$.` stands for the benchmark's keyspace and a dot.
pub struct Session<'a> {
    pub plan: &'a Plan,
    pub server: Option<Process>,
    client: Client,
    scratch_tables: Vec<&'static str>,
    has_keyspace: bool,
}

impl<'a> Session<'a> {
    pub fn open(plan: &'a Plan) -> Result<Self> {
        let client = plan.target.connect()?;
        let server = plan.pid.map(Process::new);
        Ok(Self { plan, server, client, scratch_tables: Vec::new(), has_keyspace: false })
    }

    pub fn qualify(&self, statement: &str) -> String {
        statement.replace("$.", &format!("{}.", self.plan.keyspace()))
    }

    /// Runs a statement, and returns the rows of all its pages.
    pub fn query(&mut self, statement: &str) -> Result<Vec<Row>> {
        let text = self.qualify(statement);
        let parameters = Parameters { page_size: Some(PAGE_SIZE), ..Parameters::default() };
        Ok(match self.client.run(Statement::Text(&text), parameters).context(text.clone())?.outcome {
            Outcome::Rows(rows) => rows.rows,
            _ => Vec::new(),
        })
    }

    /// Runs a statement, and checks that its cells, row after row, are `expected`.
    pub fn expect<T: AsRef<[u8]>>(&mut self, statement: &str, expected: &[T]) -> Result<()> {
        let cells = self.query(statement)?.concat();
        if !cells.iter().map(Option::as_deref).eq(expected.iter().map(|cell| Some(cell.as_ref()))) {
            let actual: Vec<_> = cells.iter().take(20).map(|cell| cell.as_deref().map(shown)).collect();
            let expected: Vec<_> = expected.iter().take(20).map(|cell| shown(cell.as_ref())).collect();
            bail!("a wrong answer to {}: expected {expected:?}, got {actual:?}", self.qualify(statement));
        }
        Ok(())
    }

    /// Returns the statement's id, which serves on every connection.
    pub fn prepare(&mut self, statement: &str) -> Result<Vec<u8>> {
        let text = self.qualify(statement);
        Ok(self.client.prepare(&text).context(text.clone())?.id)
    }

    pub fn create_keyspace(&mut self) -> Result<()> {
        if !std::mem::replace(&mut self.has_keyspace, true) {
            let replication = "{'class': 'SimpleStrategy', 'replication_factor': 1}";
            let keyspace = self.plan.keyspace();
            self.query(&format!(
                "CREATE KEYSPACE IF NOT EXISTS {keyspace} WITH replication = {replication}"
            ))?;
        }
        Ok(())
    }

    pub fn replace_table(&mut self, name: &str, columns: &str) -> Result<()> {
        self.create_keyspace()?;
        self.drop_table(name)?;
        self.query(&format!("CREATE TABLE $.{name} ({columns})")).map(drop)
    }

    /// Makes `TABLE_view`, of a table with a key `id` and a column `tag`.
    pub fn create_view(&mut self, table: &str) -> Result<()> {
        self.query(&format!(
            "CREATE MATERIALIZED VIEW $.{table}_view AS SELECT * FROM $.{table} \
             WHERE tag IS NOT NULL AND id IS NOT NULL PRIMARY KEY (tag, id)"
        ))
        .map(drop)
    }

    fn drop_table(&mut self, name: &str) -> Result<()> {
        self.query(&format!("DROP MATERIALIZED VIEW IF EXISTS $.{name}_view"))?;
        self.query(&format!("DROP TABLE IF EXISTS $.{name}")).map(drop)
    }

    /// An empty table for one workload.
    pub fn scratch_table(&mut self, name: &'static str, columns: &str) -> Result<()> {
        if !self.scratch_tables.contains(&name) {
            self.scratch_tables.push(name);
        }
        self.replace_table(name, columns)
    }

    /// Spares the next workload the flushes and compactions of this one.
    pub fn drop_scratch_tables(&mut self) -> Result<()> {
        while let Some(name) = self.scratch_tables.pop() {
            self.drop_table(name)?;
        }
        Ok(())
    }
}

/// Runs one of nodetool's operations through the `--admin` command.
pub fn administer(admin: &str, arguments: &str) -> Result<()> {
    let command = admin.replace("{}", arguments);
    let status = Command::new("sh").args(["-c", &command]).stdout(Stdio::null()).status()?;
    ensure!(status.success(), "`{command}` failed with {status}");
    Ok(())
}
