//! Imports point one way: down the tables at the top of docs/architecture.md, and in no folder in a circle.
//!
//! It reads the sources as rustfmt writes them. Tests may import anything. A folder's `mod.rs` is not one of its
//! children: it may both call them and declare what they share.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

/// A path from the crate's root, such as `["storage", "log", "CommitLog"]`.
type ItemPath = Vec<String>;
/// A child of a folder, another that it uses, and the file in which it does.
type Import = (String, String, PathBuf);

/// The files that stand for their folders.
const ROOTS: [&str; 3] = ["mod", "lib", "main"];

#[test]
fn a_module_imports_only_those_below_it() {
    for folder in ["src", "src/query", "src/storage"] {
        let rows = documented_rows(folder);
        let names = entries(Path::new(folder)).into_iter().map(|path| stem(&path));
        let modules = names.filter(|name| name != "tests" && !ROOTS.contains(&&**name));
        let (modules, listed) = (BTreeSet::from_iter(modules), BTreeSet::from_iter(rows.keys().cloned()));
        let odd: Vec<_> = modules.symmetric_difference(&listed).collect();
        assert!(
            odd.is_empty(),
            "docs/architecture.md must list the modules of {folder}, and errs on {odd:?}"
        );

        let imports = imports_between_children(Path::new(folder));
        assert!(imports.len() > rows.len(), "the imports in {folder} were not understood");
        let upward: Vec<_> = imports.iter().filter(|(from, to, _)| rows[to] <= rows[from]).collect();
        assert!(upward.is_empty(), "these go against docs/architecture.md: {upward:#?}");
    }
}

#[test]
fn no_children_of_a_folder_import_each_other() {
    let crates = ["src", "cql-grammar/src", "integration/src"];
    let folders = crates.into_iter().flat_map(|root| module_folders(Path::new(root)));
    let cycles: Vec<_> = folders.flat_map(|folder| in_cycles(imports_between_children(&folder))).collect();
    assert!(cycles.is_empty(), "these imports go in a circle: {cycles:#?}");
}

#[test]
fn a_cycle_is_told_from_what_leads_to_it_and_from_it() {
    let imports = |pairs: &[(&str, &str)]| -> BTreeSet<Import> {
        pairs.iter().map(|&(from, to)| (from.into(), to.into(), PathBuf::new())).collect()
    };
    let (cycle, others) =
        (imports(&[("b", "c"), ("c", "d"), ("d", "b")]), imports(&[("a", "b"), ("d", "e")]));
    assert_eq!(in_cycles(&cycle | &others), cycle);
    assert_eq!(in_cycles(others), imports(&[]));
}

#[test]
fn imports_are_found_in_trees_and_in_expressions() {
    let source = "use super::{a::{B, C as D}, e};\n// use crate::no;\nfn f() { crate::g::h(std::i::J) }";
    let found = paths_in(source, &["top".into(), "own".into()]);
    let found: Vec<_> = found.iter().map(|path| path.join("::")).collect();
    assert_eq!(found, ["top::a::B", "top::a::C", "top::e", "g::h"]);
}

/// The row of each module in the table whose heading names the folder.
fn documented_rows(folder: &str) -> BTreeMap<String, usize> {
    let (page, heading) = (read(Path::new("docs/architecture.md")), format!("| In `{folder}` |"));
    let table = page.lines().skip_while(|line| !line.starts_with(&heading)).skip(1);
    let first_cells = table.map_while(|line| line.split('|').nth(1));
    let rows = first_cells.enumerate().flat_map(|(row, cell)| {
        cell.split('`').skip(1).step_by(2).map(move |module| (module.to_owned(), row))
    });
    rows.collect()
}

/// What remains when the imports at the start or end of a chain are taken away, again and again.
fn in_cycles(imports: BTreeSet<Import>) -> BTreeSet<Import> {
    let is_inner = |(from, to, _): &&Import| {
        imports.iter().any(|before| before.1 == *from) && imports.iter().any(|after| after.0 == *to)
    };
    let inner: BTreeSet<_> = imports.iter().filter(is_inner).cloned().collect();
    if inner == imports { inner } else { in_cycles(inner) }
}

fn imports_between_children(folder: &Path) -> BTreeSet<Import> {
    let (parent, owners) = (module_of(folder), owners_of_names(folder));
    let child_in = |path: &[String]| owners.get(path.strip_prefix(&parent[..])?.first()?).cloned();
    let mut imports = BTreeSet::new();
    for file in entries(folder).iter().flat_map(|child| source_files(child)) {
        let module = module_of(&file);
        let Some(from) = child_in(&module) else { continue };
        let used = paths_in(&read(&file), &module).into_iter().filter_map(|path| child_in(&path));
        imports.extend(used.filter(|to| *to != from).map(|to| (from.clone(), to, file.clone())));
    }
    imports
}

/// The child behind each name in the folder's module: the children themselves, and what it takes from them.
fn owners_of_names(folder: &Path) -> BTreeMap<String, String> {
    let children: BTreeMap<_, _> = entries(folder).into_iter().map(|path| (stem(&path), path)).collect();
    let mut owners: BTreeMap<_, _> = children.keys().map(|name| (name.clone(), name.clone())).collect();
    let root = read(&root_file(folder).expect("the folder is a module")).replace("use self::", "use ");
    for path in root.split("use ").skip(1).flat_map(use_tree) {
        let [child, .., name] = &path[..] else { continue };
        let Some(source) = children.get(child) else { continue };
        let names = if name == "*" { public_names(source) } else { vec![name.clone()] };
        owners.extend(names.into_iter().map(|name| (name, child.clone())));
    }
    owners
}

/// The name in each `pub struct Name` and its like.
fn public_names(module: &Path) -> Vec<String> {
    let code: String = source_files(module).iter().map(|file| read(file)).collect();
    code.split("\npub ").skip(1).filter_map(|item| use_tree(item.split_once(' ')?.1).pop()?.pop()).collect()
}

/// The paths that start with `crate` or `super` in the source of a module, up to its tests.
fn paths_in(source: &str, module: &[String]) -> Vec<ItemPath> {
    let lines = source.lines().take_while(|line| *line != "mod tests {");
    let code: String = lines.filter(|line| !line.trim_start().starts_with("//")).collect();
    let starts = ["super::", "crate::"].into_iter().flat_map(|root| code.match_indices(root));
    let starts = starts.map(|(at, _)| at).filter(|at| !code[..*at].ends_with("::"));
    let resolve = |path: ItemPath| {
        let ups = path.iter().take_while(|name| *name == "super").count();
        if ups == 0 { path[1..].to_vec() } else { [&module[..module.len() - ups], &path[ups..]].concat() }
    };
    starts.flat_map(|at| use_tree(&code[at..])).map(resolve).collect()
}

/// The paths of the tree at the start of `text`: `a::{b, c::d}` has `a::b` and `a::c::d`.
fn use_tree(text: &str) -> Vec<ItemPath> {
    let is_in_path = |letter: char| letter.is_alphanumeric() || "_:*".contains(letter);
    let (head, rest) = text.split_at(text.find(|letter| !is_in_path(letter)).unwrap_or(text.len()));
    let prefix: ItemPath = head.split("::").filter(|name| !name.is_empty()).map(String::from).collect();
    let Some(group) = rest.strip_prefix('{') else { return vec![prefix] };
    let (mut depth, mut branches) = (0, vec![group]);
    for (at, letter) in group.char_indices() {
        match letter {
            '{' => depth += 1,
            '}' if depth == 0 => break,
            '}' => depth -= 1,
            ',' if depth == 0 => branches.push(&group[at + 1..]),
            _ => {}
        }
    }
    let tails = branches.into_iter().flat_map(|branch| use_tree(branch.trim_start()));
    tails.filter(|tail| !tail.is_empty()).map(|tail| [&prefix[..], &tail].concat()).collect()
}

fn module_of(path: &Path) -> ItemPath {
    let is_crate = |folder: &Path| root_file(folder).is_some_and(|root| stem(&root) != "mod");
    let names = path.ancestors().take_while(|path| !is_crate(path)).map(stem);
    let mut module: ItemPath = names.filter(|name| !ROOTS.contains(&&**name)).collect();
    module.reverse();
    module
}

fn root_file(folder: &Path) -> Option<PathBuf> {
    ROOTS.iter().map(|name| folder.join(name).with_extension("rs")).find(|file| file.exists())
}

/// The folder and those below it that are modules or crates.
fn module_folders(folder: &Path) -> Vec<PathBuf> {
    let below =
        entries(folder).into_iter().filter(|path| path.is_dir()).flat_map(|path| module_folders(&path));
    below.chain(root_file(folder).map(|_| folder.into())).collect()
}

fn source_files(path: &Path) -> Vec<PathBuf> {
    match path {
        _ if stem(path) == "tests" => Vec::new(),
        _ if path.is_dir() => entries(path).iter().flat_map(|entry| source_files(entry)).collect(),
        _ => vec![path.into()],
    }
}

fn entries(folder: &Path) -> Vec<PathBuf> {
    let entries = fs::read_dir(folder).expect("a folder of sources").flatten().map(|entry| entry.path());
    entries.filter(|path| path.is_dir() || path.extension().is_some_and(|ending| ending == "rs")).collect()
}

fn stem(path: &Path) -> String {
    path.file_stem().unwrap_or_default().to_string_lossy().into_owned()
}

fn read(path: &Path) -> String {
    fs::read_to_string(path).unwrap_or_else(|error| panic!("{}: {error}", path.display()))
}
