//! A file system in memory that keeps no more than POSIX promises, and fails when it is told to.

use std::collections::BTreeMap;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use parking_lot::Mutex;

use super::Engine;
use crate::base::fs::{File, FileSystem};
use crate::base::{Clock, Io, Metrics, Settings};
use crate::storage::state::resources::Resources;

const SECTOR_BYTES: usize = 512;

#[derive(Clone, Default)]
pub struct SimulatedDisk(Arc<Mutex<State>>);

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Fault {
    /// That call and all later ones fail: the process is gone.
    Stop,
    /// That one call fails.
    Error,
    /// From that call on, nothing can grow.
    Full,
}

#[derive(Default)]
struct State {
    names: Names,
    durable_names: Names,
    /// Changes of names that no sync of their directory has followed. Each happens whole or not at all.
    name_changes: Vec<Vec<(PathBuf, Option<Node>)>>,
    calls: u64,
    fault: Option<(u64, Fault)>,
    /// Chooses paths whose syncs do nothing.
    ignores_sync: Option<fn(&Path) -> bool>,
}

type Names = BTreeMap<PathBuf, Node>;

#[derive(Clone)]
enum Node {
    Directory,
    File(Arc<Mutex<Content>>),
}

#[derive(Default)]
struct Content {
    bytes: Vec<u8>,
    durable: Vec<u8>,
    /// Each state that a sector has had since the last sync, in order.
    dirty: Vec<(usize, Vec<u8>)>,
}

struct OpenFile {
    disk: SimulatedDisk,
    path: PathBuf,
    content: Arc<Mutex<Content>>,
}

impl SimulatedDisk {
    pub fn with_directories(directories: &[PathBuf]) -> Self {
        let names: Names = directories.iter().map(|path| (path.clone(), Node::Directory)).collect();
        Self(Arc::new(Mutex::new(State { durable_names: names.clone(), names, ..State::default() })))
    }

    /// Recovers an engine that has no threads, and so does nothing unasked.
    pub fn open_engine(
        &self,
        settings: Arc<Settings>,
        clock: Arc<Clock>,
        metrics: Arc<Metrics>,
    ) -> crate::base::Result<Engine> {
        Engine::without_threads(Resources::new(settings, clock, Arc::new(self.clone()), metrics))
    }

    /// Makes a fault strike after this many more calls.
    pub fn plan(&self, fault: Option<(u64, Fault)>) {
        let mut state = self.0.lock();
        state.fault = fault.map(|(calls, fault)| (state.calls + calls, fault));
    }

    pub fn has_struck(&self) -> bool {
        let state = self.0.lock();
        state.fault.is_some_and(|(call, _)| call < state.calls)
    }

    pub fn ignore_syncs(&self, chooser: fn(&Path) -> bool) {
        self.0.lock().ignores_sync = Some(chooser);
    }

    /// Loses any of the unsynced names and sectors, in any combination.
    pub fn lose_power(&self, random: &mut fastrand::Rng) {
        let state = &mut *self.0.lock();
        let survival = random.choice([0.0, 0.5, 0.9]).expect("there are three");
        for change in std::mem::take(&mut state.name_changes) {
            if random.f64() < survival {
                rename_all(&mut state.durable_names, change);
            }
        }
        let names = state.durable_names.clone();
        let is_rooted =
            |path: &Path| path.ancestors().all(|at| at.parent().is_none() || names.contains_key(at));
        state.durable_names.retain(|path, _| is_rooted(path));
        state.names = state.durable_names.clone();
        for node in state.names.values() {
            if let Node::File(content) = node {
                let content = &mut *content.lock();
                content.dirty.retain(|_| random.f64() < survival);
                if random.f64() < survival {
                    content.durable.resize(content.bytes.len(), 0);
                }
                content.write_back();
                content.bytes = content.durable.clone();
            }
        }
    }

    pub fn files(&self) -> Vec<PathBuf> {
        let state = self.0.lock();
        state
            .names
            .iter()
            .filter(|(_, node)| matches!(node, Node::File(_)))
            .map(|(path, _)| path.clone())
            .collect()
    }

    /// Another disk with the same files, all of them durable.
    pub fn duplicate(&self) -> Self {
        let copy = |node: &Node| match node {
            Node::Directory => Node::Directory,
            Node::File(content) => {
                let bytes = content.lock().bytes.clone();
                Node::File(Arc::new(Mutex::new(Content { durable: bytes.clone(), bytes, dirty: Vec::new() })))
            }
        };
        let names: Names =
            self.0.lock().names.iter().map(|(path, node)| (path.clone(), copy(node))).collect();
        Self(Arc::new(Mutex::new(State { durable_names: names.clone(), names, ..State::default() })))
    }

    /// Looks at a file's bytes, or changes them behind the node's back.
    pub fn with_bytes<T>(&self, path: &Path, change: impl FnOnce(&mut Vec<u8>) -> T) -> T {
        let Ok(Node::File(content)) = self.0.lock().node(path) else { panic!("{path:?} is no file") };
        let content = &mut *content.lock();
        let result = change(&mut content.bytes);
        (content.durable, content.dirty) = (content.bytes.clone(), Vec::new());
        result
    }

    /// Counts a call, and fails it if a fault is due.
    fn call(&self, grows: bool) -> io::Result<parking_lot::MutexGuard<'_, State>> {
        let mut state = self.0.lock();
        let call = state.calls;
        state.calls += 1;
        match state.fault {
            Some((at, Fault::Stop)) if call >= at => Err(io::Error::other("stopped")),
            Some((at, Fault::Error)) if call == at => Err(io::Error::other("input/output error")),
            Some((at, Fault::Full)) if call >= at && grows => Err(ErrorKind::StorageFull.into()),
            _ => Ok(state),
        }
    }

    fn handle(&self, path: &Path, content: Arc<Mutex<Content>>) -> Box<dyn File> {
        Box::new(OpenFile { disk: self.clone(), path: path.to_owned(), content })
    }
}

fn rename_all(names: &mut Names, change: Vec<(PathBuf, Option<Node>)>) {
    for (path, node) in change {
        match node {
            Some(node) => drop(names.insert(path, node)),
            None => names.retain(|name, _| !name.starts_with(&path)),
        }
    }
}

impl State {
    fn node(&self, path: &Path) -> io::Result<Node> {
        if path.parent().is_none() {
            Ok(Node::Directory)
        } else {
            self.names.get(path).cloned().ok_or(ErrorKind::NotFound.into())
        }
    }

    fn change(&mut self, change: Vec<(PathBuf, Option<Node>)>) -> io::Result<()> {
        change.iter().try_for_each(|(path, _)| self.node(path.parent().unwrap_or(path)).map(drop))?;
        rename_all(&mut self.names, change.clone());
        self.name_changes.push(change);
        Ok(())
    }

    fn syncs(&self, path: &Path) -> bool {
        self.ignores_sync.is_none_or(|ignores| !ignores(path))
    }
}

impl Content {
    fn write_back(&mut self) {
        for (offset, sector) in self.dirty.drain(..) {
            self.durable.resize(self.durable.len().max(offset + sector.len()), 0);
            self.durable[offset..][..sector.len()].copy_from_slice(&sector);
        }
    }
}

impl FileSystem for SimulatedDisk {
    fn create(&self, path: &Path) -> io::Result<Box<dyn File>> {
        let content = Arc::<Mutex<Content>>::default();
        self.call(false)?.change(vec![(path.into(), Some(Node::File(content.clone())))])?;
        Ok(self.handle(path, content))
    }

    fn open(&self, path: &Path) -> io::Result<Box<dyn File>> {
        let node = self.call(false)?.node(path)?;
        match node {
            Node::File(content) => Ok(self.handle(path, content)),
            Node::Directory => Err(ErrorKind::IsADirectory.into()),
        }
    }

    fn rename(&self, from: &Path, to: &Path) -> io::Result<()> {
        let mut state = self.call(false)?;
        let node = state.node(from)?;
        state.change(vec![(from.into(), None), (to.into(), Some(node))])
    }

    fn hard_link(&self, from: &Path, to: &Path) -> io::Result<()> {
        let mut state = self.call(false)?;
        let node = state.node(from)?;
        if state.node(to).is_ok() {
            Err(ErrorKind::AlreadyExists.into())
        } else {
            state.change(vec![(to.into(), Some(node))])
        }
    }

    fn remove(&self, path: &Path) -> io::Result<()> {
        let mut state = self.call(false)?;
        state.node(path)?;
        state.change(vec![(path.into(), None)])
    }

    fn list(&self, directory: &Path) -> io::Result<Vec<PathBuf>> {
        let state = self.call(false)?;
        state.node(directory)?;
        Ok(state.names.keys().filter(|path| path.parent() == Some(directory)).cloned().collect())
    }

    fn create_dir(&self, directory: &Path) -> io::Result<()> {
        let mut state = self.call(false)?;
        if state.node(directory).is_ok() {
            return Err(ErrorKind::AlreadyExists.into());
        }
        state.change(vec![(directory.into(), Some(Node::Directory))])
    }

    fn sync_dir(&self, directory: &Path) -> io::Result<()> {
        let state = &mut *self.call(false)?;
        if state.syncs(directory) {
            for change in state.name_changes.extract_if(.., |change| change[0].0.parent() == Some(directory))
            {
                rename_all(&mut state.durable_names, change);
            }
        }
        Ok(())
    }
}

impl File for OpenFile {
    fn read_at(&self, buffer: &mut [u8], offset: u64, _: Io) -> io::Result<()> {
        drop(self.disk.call(false)?);
        let content = self.content.lock();
        let bytes = content.bytes.get(offset as usize..offset as usize + buffer.len());
        buffer.copy_from_slice(bytes.ok_or(ErrorKind::UnexpectedEof)?);
        Ok(())
    }

    fn write_at(&self, bytes: &[u8], offset: u64) -> io::Result<()> {
        let (start, end) = (offset as usize, offset as usize + bytes.len());
        let grows = end > self.content.lock().bytes.len();
        drop(self.disk.call(grows)?);
        let content = &mut *self.content.lock();
        content.bytes.resize(content.bytes.len().max(end), 0);
        content.bytes[start..end].copy_from_slice(bytes);
        for at in (start - start % SECTOR_BYTES..end).step_by(SECTOR_BYTES) {
            content.dirty.push((at, content.bytes[at..content.bytes.len().min(at + SECTOR_BYTES)].to_vec()));
        }
        Ok(())
    }

    fn allocate(&self, size: u64) -> io::Result<()> {
        drop(self.disk.call(true)?);
        // The reserve is never read, and its zeros would be most of a simulation's work.
        if !self.path.ends_with("reserve") {
            self.content.lock().bytes.resize(size as usize, 0);
        }
        Ok(())
    }

    fn sync(&self) -> io::Result<()> {
        let syncs = self.disk.call(false).map(|state| {
            let is_this =
                |node: &Node| matches!(node, Node::File(content) if Arc::ptr_eq(content, &self.content));
            state.names.iter().find(|(_, node)| is_this(node)).is_none_or(|(path, _)| state.syncs(path))
        });
        let is_stopped = matches!(self.disk.0.lock().fault, Some((_, Fault::Stop)));
        let content = &mut *self.content.lock();
        // As on Linux, pages whose write failed stay readable, and count as clean.
        if syncs.inspect_err(|_| content.dirty.retain(|_| is_stopped))? {
            content.write_back();
            content.durable.resize(content.bytes.len(), 0);
        }
        Ok(())
    }

    fn size(&self) -> io::Result<u64> {
        Ok(self.content.lock().bytes.len() as u64)
    }

    /// The disk has a cache of its own, so a direct write is no more durable than another.
    fn direct(&self) -> Option<Box<dyn File>> {
        Some(self.disk.handle(&self.path, self.content.clone()))
    }
}

impl Engine {
    /// Does what the log's thread would, so that the next write is in a frame of its own.
    pub(crate) fn end_frame(&self) {
        self.shared.log.sync();
    }
}
