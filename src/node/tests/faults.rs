//! What clients see when the disk stalls or fails, or a request panics.

use std::io;
use std::path::{Path, PathBuf};

use ilion_integration::wire::{Parameters, Request, Statement};
use parking_lot::RwLock;

use super::*;
use crate::base::Io;
use crate::base::fs::File;

const INSERT: &str = "INSERT INTO k.t (p) VALUES (1)";

/// The disk, with two switches. Syncs, and reads that may wait, stall while their switch is locked.
#[derive(Clone, Default)]
struct FaultyDisk {
    syncs_fail: Arc<RwLock<bool>>,
    reads_panic: Arc<RwLock<bool>>,
}

struct FaultyFile(Box<dyn File>, FaultyDisk);

impl FileSystem for FaultyDisk {
    fn create(&self, path: &Path) -> io::Result<Box<dyn File>> {
        Ok(Box::new(FaultyFile(Disk.create(path)?, self.clone())))
    }
    fn open(&self, path: &Path) -> io::Result<Box<dyn File>> {
        Ok(Box::new(FaultyFile(Disk.open(path)?, self.clone())))
    }
    fn rename(&self, from: &Path, to: &Path) -> io::Result<()> {
        Disk.rename(from, to)
    }
    fn hard_link(&self, from: &Path, to: &Path) -> io::Result<()> {
        Disk.hard_link(from, to)
    }
    fn remove(&self, path: &Path) -> io::Result<()> {
        Disk.remove(path)
    }
    fn list(&self, directory: &Path) -> io::Result<Vec<PathBuf>> {
        Disk.list(directory)
    }
    fn create_dir(&self, directory: &Path) -> io::Result<()> {
        Disk.create_dir(directory)
    }
    fn sync_dir(&self, directory: &Path) -> io::Result<()> {
        Disk.sync_dir(directory)
    }
}

impl File for FaultyFile {
    fn read_at(&self, buffer: &mut [u8], offset: u64, io: Io) -> io::Result<()> {
        if io == Io::NoWait {
            return Err(io::ErrorKind::WouldBlock.into());
        }
        assert!(!*self.1.reads_panic.read(), "the disk has surprised us");
        self.0.read_at(buffer, offset, io)
    }
    fn write_at(&self, bytes: &[u8], offset: u64) -> io::Result<()> {
        self.0.write_at(bytes, offset)
    }
    fn allocate(&self, size: u64) -> io::Result<()> {
        self.0.allocate(size)
    }
    fn sync(&self) -> io::Result<()> {
        if *self.1.syncs_fail.read() { Err(io::Error::other("the disk is on fire")) } else { self.0.sync() }
    }
    fn size(&self) -> io::Result<u64> {
        self.0.size()
    }
}

fn faulty(write_request_timeout: Duration) -> (Fixture, FaultyDisk) {
    faulty_with(|settings| settings.write_request_timeout = write_request_timeout)
}

/// The table `k.cold` has one row, in a file that nothing has read yet.
fn faulty_with(change: impl FnOnce(&mut Settings)) -> (Fixture, FaultyDisk) {
    let (fixture, disk) = (Fixture::new(), FaultyDisk::default());
    fixture.client().query("CREATE TABLE k.cold (p int PRIMARY KEY, v text)").unwrap();
    fixture.client().query("INSERT INTO k.cold (p, v) VALUES (1, 'old')").unwrap();
    let Fixture { node, directory } = fixture;
    let engine = &node.context().engine;
    engine.schema().tables().for_each(|table| engine.flush(&engine.store(table)).unwrap());
    node.stop().unwrap();
    let mut settings = settings(&directory);
    change(&mut settings);
    let node = Node::start_on(settings, Arc::new(Clock::system()), Arc::new(disk.clone())).unwrap();
    (Fixture { node, directory }, disk)
}

/// Sends a write on stream 1, and shows that later streams overtake it.
fn write_and_overtake(client: &mut Client) {
    client.queue(1, &Request::Run(Statement::Text(INSERT), Parameters::default()));
    assert!(matches!(client.call(&Request::Options).unwrap().outcome, Outcome::Supported(_)));
    assert_eq!(rows(client.query("SELECT * FROM k.t WHERE p = 2")).rows.len(), 0);
}

#[test]
fn only_the_write_waits_for_its_sync_and_a_stop_waits_for_the_write() {
    let (fixture, disk) = faulty(Duration::from_secs(60));
    let (mut client, mut idle) = (fixture.client(), fixture.client());
    let stall = disk.syncs_fail.write();
    write_and_overtake(&mut client);

    let stopping = std::thread::spawn(move || fixture.node.stop().map(|()| fixture.directory));
    assert!(idle.receive().is_err());
    drop(stall);
    assert_eq!(client.receive().unwrap().reply().unwrap().outcome, Outcome::Void);
    stopping.join().unwrap().unwrap();
}

#[test]
fn a_write_times_out_on_a_stalled_disk() {
    let (fixture, disk) = faulty(Duration::from_millis(50));
    let _stall = disk.syncs_fail.write();
    let timeout = error(fixture.client().query(INSERT));
    assert_eq!(timeout.code, 0x1100);
    assert!(timeout.details.ends_with(b"SIMPLE"));
}

#[test]
fn after_a_failed_sync_writes_fail_and_reads_go_on() {
    let (fixture, disk) = faulty(Duration::from_secs(60));
    let mut client = fixture.client();
    *disk.syncs_fail.write() = true;
    let failure = error(client.query(INSERT));
    assert!(failure.code == 0x1500 && failure.message.contains("the disk is on fire"), "{failure:?}");

    *disk.syncs_fail.write() = false;
    assert_eq!(error(client.query(INSERT)).code, 0x1500);
    assert_eq!(rows(client.query("SELECT * FROM k.t WHERE p = 2")).rows.len(), 0);
    let agent = ureq::Agent::config_builder().proxy(None).build().new_agent();
    let health = agent.get(format!("http://{}/health", fixture.node.metrics_address())).call();
    assert!(matches!(health, Err(ureq::Error::StatusCode(503))));
}

#[test]
fn whatever_waits_for_a_stalled_read_times_out_and_nothing_else_waits() {
    let (fixture, disk) = faulty_with(|settings| {
        let short = Duration::from_millis(50);
        (settings.read_request_timeout, settings.range_request_timeout) = (short, short);
        settings.write_request_timeout = short;
    });
    let (mut client, stall) = (fixture.client(), disk.reads_panic.write());
    let large = "x".repeat(100 << 10);
    for (statement, code) in [
        ("SELECT * FROM k.cold WHERE p = 1", 0x1200),
        ("SELECT * FROM k.cold", 0x1200),
        ("SELECT count(*) FROM k.cold", 0x1200),
        ("UPDATE k.cold SET v = 'new' WHERE p = 1 IF EXISTS", 0x1100),
        (&format!("SELECT * FROM k.cold WHERE v = '{large}' ALLOW FILTERING"), 0x1200),
        (&format!("UPDATE k.cold SET v = '{large}' WHERE p = 1 IF EXISTS"), 0x1100),
    ] {
        assert_eq!(error(client.query(statement)).code, code, "{statement:.60}");
        assert!(matches!(client.call(&Request::Options).unwrap().outcome, Outcome::Supported(_)));
        assert_eq!(rows(client.query("SELECT * FROM k.t WHERE p = 2")).rows.len(), 0);
    }
    drop(stall);
}

#[test]
fn a_request_that_panics_writes_nothing_and_keeps_no_lock() {
    let (fixture, disk) = faulty(Duration::from_secs(60));
    let mut client = fixture.client();
    *disk.reads_panic.write() = true;
    let batch = "BEGIN BATCH UPDATE k.cold SET v = 'half' WHERE p = 1 \
        UPDATE k.cold SET v = 'whole' WHERE p = 1 IF v = 'old' APPLY BATCH";
    assert!(error(client.query(batch)).message.contains("the disk has surprised us"));

    *disk.reads_panic.write() = false;
    let swapped = rows(client.query("UPDATE k.cold SET v = 'new' WHERE p = 1 IF v = 'old'"));
    assert_eq!(swapped.rows, [[Some(vec![1])]]);
}
