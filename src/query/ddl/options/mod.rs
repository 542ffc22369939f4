//! Checks a table's `WITH` options, and puts them in the form in which Cassandra echoes them.

mod compaction;
mod compression;
mod retry;

use cql_grammar::Property;
use itertools::Itertools;
use uuid::Uuid;

use super::{Edit, misconfigured, properties, require_config};
use crate::base::Result;
use crate::require;
use crate::schema::{OptionMap, TTL_SECONDS_MAX, Table, TableOptions, class_name, option_map};
use crate::types::number::double_text;

/// The lowest rate that Cassandra's filters reach.
const FALSE_POSITIVES_MIN: f64 = 6.71e-5;

/// Options of releases before 4.0 that never changed an answer, and that applications still send.
const RETIRED: [&str; 5] = [
    "read_repair_chance",
    "dclocal_read_repair_chance",
    "index_interval",
    "replicate_on_write",
    "populate_io_cache_on_flush",
];

impl Edit<'_> {
    /// `before` is `None` for a new table.
    pub(super) fn table_options(
        &mut self,
        properties: &[Property],
        before: Option<&TableOptions>,
    ) -> Result<TableOptions> {
        let mut options = before.cloned().unwrap_or_default();
        for property in properties {
            self.set_option(&mut options, property)?;
        }
        let given = |name| properties::find(properties, name).is_some();
        if before.is_none()
            && !given("bloom_filter_fp_chance")
            && class_name(&options.compaction) == "LeveledCompactionStrategy"
        {
            options.bloom_filter_fp_chance = 0.1;
        }
        // Cassandra compares an interval with the default of the other, even where the table has its own.
        let defaults = TableOptions::default();
        let source = |name| if given(name) { &options } else { &defaults };
        check_index_intervals(source("min_index_interval"), source("max_index_interval"))?;
        check_index_intervals(&options, &options)?;
        Ok(options)
    }

    fn set_option(&mut self, options: &mut TableOptions, property: &Property) -> Result<()> {
        use properties::{boolean, map, text};
        match &*property.name {
            "additional_write_policy" => options.additional_write_policy = retry::policy(text(property)?)?,
            "allow_auto_snapshot" => options.allow_auto_snapshot = boolean(property)?,
            "bloom_filter_fp_chance" => options.bloom_filter_fp_chance = false_positives(property)?,
            "caching" => options.caching = caching(map(property)?)?,
            "cdc" => options.cdc = self.cdc(boolean(property)?),
            "comment" => options.comment = text(property)?.to_owned(),
            "compaction" => options.compaction = compaction::check(map(property)?)?,
            "compression" => options.compression = self.compression(map(property)?)?,
            "crc_check_chance" => options.crc_check_chance = chance(property)?,
            "default_time_to_live" => options.default_time_to_live = time_to_live(property)?,
            "gc_grace_seconds" => options.gc_grace_seconds = at_least(0, property)?,
            "incremental_backups" => options.incremental_backups = boolean(property)?,
            "max_index_interval" => options.max_index_interval = at_least(0, property)?,
            "memtable" => options.memtable = self.memtable(text(property)?)?,
            "memtable_flush_period_in_ms" => options.memtable_flush_period_in_ms = at_least(0, property)?,
            "min_index_interval" => options.min_index_interval = at_least(1, property)?,
            "read_repair" => options.read_repair = read_repair(text(property)?)?,
            "speculative_retry" => options.speculative_retry = retry::policy(text(property)?)?,
            // Cassandra takes any `extensions` and keeps none. The `id` is read by `table_id`.
            "extensions" | "id" => {}
            "auto_repair" => return Err(misconfigured!("auto_repair option is not supported")),
            name if RETIRED.contains(&name) => self.extension(properties::unknown(property))?,
            _ => return Err(properties::unknown(property)),
        }
        Ok(())
    }

    fn cdc(&mut self, enabled: bool) -> bool {
        if enabled {
            self.warnings.push("cdc is only echoed: no change log is kept".to_owned());
        }
        enabled
    }

    /// There is one kind of memtable. The other two names are those of Cassandra's sample settings.
    fn memtable(&mut self, name: &str) -> Result<String> {
        let unknown = || misconfigured!("Memtable configuration \"{name}\" not found.");
        match name {
            "default" => {}
            "skiplist" | "trie" => self.extension(unknown())?,
            _ => return Err(unknown()),
        }
        Ok(name.to_owned())
    }
}

pub fn table_id(properties: &[Property]) -> Result<Option<Uuid>> {
    let Some(property) = properties::find(properties, "id") else { return Ok(None) };
    let id = properties::text(property)?.parse::<uuid::fmt::Hyphenated>();
    Ok(Some(id.map_err(|_| misconfigured!("Invalid table id"))?.into_uuid()))
}

pub fn check_counter_ttl(table: &Table) -> Result<()> {
    require!(
        table.options.default_time_to_live == 0 || !table.is_counter(),
        "Cannot set default_time_to_live on a table with counters"
    );
    Ok(())
}

fn check_index_intervals(of_min: &TableOptions, of_max: &TableOptions) -> Result<()> {
    let (min, max) = (of_min.min_index_interval, of_max.max_index_interval);
    require_config!(
        max >= min,
        "max_index_interval must be greater than or equal to min_index_interval ({min}) (got {max})"
    );
    Ok(())
}

fn at_least(least: u32, property: &Property) -> Result<u32> {
    let number = properties::integer(property)?;
    u32::try_from(number).ok().filter(|&number| number >= least).ok_or_else(|| {
        misconfigured!("{} must be greater than or equal to {least} (got {number})", property.name)
    })
}

fn time_to_live(property: &Property) -> Result<u32> {
    let seconds = at_least(0, property)?;
    require_config!(
        seconds <= TTL_SECONDS_MAX,
        "default_time_to_live must be less than or equal to {TTL_SECONDS_MAX} (got {seconds})"
    );
    Ok(seconds)
}

fn false_positives(property: &Property) -> Result<f64> {
    let rate = properties::double(property)?;
    require_config!(
        rate > FALSE_POSITIVES_MIN && rate <= 1.0,
        "bloom_filter_fp_chance must be larger than {} and less than or equal to 1.0 (got {})",
        double_text(FALSE_POSITIVES_MIN),
        double_text(rate)
    );
    Ok(rate)
}

fn chance(property: &Property) -> Result<f64> {
    let chance = properties::double(property)?;
    require_config!(
        (0.0..=1.0).contains(&chance),
        "{} must be larger than or equal to 0 and smaller than or equal to 1.0 (got {})",
        property.name,
        double_text(chance)
    );
    Ok(chance)
}

fn read_repair(given: &str) -> Result<String> {
    let strategy = given.to_ascii_uppercase();
    require_config!(
        matches!(&*strategy, "BLOCKING" | "NONE"),
        "Invalid value {given} for option 'read_repair': only 'BLOCKING' and 'NONE' are allowed"
    );
    Ok(strategy)
}

fn caching(mut given: OptionMap) -> Result<OptionMap> {
    let mut take = |key| given.remove(key).unwrap_or_else(|| "NONE".to_owned());
    let (keys, rows) = (take("keys"), take("rows_per_partition"));
    let word = |text: &str| ["ALL", "NONE"].into_iter().find(|word| word.eq_ignore_ascii_case(text));
    let keys = word(&keys).ok_or_else(|| {
        misconfigured!(
            "Invalid value '{keys}' for caching sub-option 'keys': only 'ALL' and 'NONE' are allowed"
        )
    })?;
    let rows = match (word(&rows), digits(&rows)) {
        (Some(word), _) => word.to_owned(),
        (_, Some(0)) => "NONE".to_owned(),
        (_, Some(i32::MAX)) => "ALL".to_owned(),
        (_, Some(count)) => count.to_string(),
        (None, None) => {
            return Err(misconfigured!(
                "Invalid value '{rows}' for caching sub-option 'rows_per_partition': only 'ALL', 'NONE', and \
                 integer values are allowed"
            ));
        }
    };
    require_config!(
        given.is_empty(),
        "Invalid caching sub-options [{}]: only 'keys' and 'rows_per_partition' are allowed",
        key_list(&given)
    );
    Ok(option_map([("keys", keys), ("rows_per_partition", &rows)]))
}

/// A number written with digits alone.
fn digits(text: &str) -> Option<i32> {
    text.bytes().all(|byte| byte.is_ascii_digit()).then(|| text.parse().ok())?
}

fn key_list(options: &OptionMap) -> String {
    options.keys().map(String::as_str).join(", ")
}
