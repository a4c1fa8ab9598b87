//! The one rule for paths that a caller names.
//!
//! Strangers choose what a page says, and a page can talk a model into choosing the path. So nothing is
//! written where a shell, a build tool or an agent would pick it up by itself.

use std::path::{Component, Path, PathBuf, Prefix};

use ext_core::wire::protocol::PAIRING_FILE;
use ext_core::{Error, Kind, Result};
use serde_json::Value;
use url::Url;

use super::names;
use crate::config::{self, Config};

/// Every argument that names a place to write, whichever tool has it.
const ARGUMENTS: [(&str, Holds); 4] = [
    ("output_dir", Holds::Files),
    ("output_file", Holds::Records),
    ("save_text_to", Holds::Text),
    ("save_html_to", Holds::Text),
];

#[derive(Clone, Copy)]
enum Holds {
    /// A folder. We choose the names in it.
    Files,
    /// JSON Lines. Clients run the tools that write them without asking, so this is the narrowest.
    Records,
    Text,
}

/// Folders in the home that the system hides without a dot, and starts programs from.
const SYSTEM_FOLDER: Option<&str> = match (cfg!(target_os = "macos"), cfg!(windows)) {
    (true, _) => Some("Library"),
    (_, true) => Some("AppData"),
    _ => None,
};
/// macOS keeps iCloud Drive, Dropbox and their like in there.
const CLOUD_DRIVES: [&str; 2] = ["Library/Mobile Documents", "Library/CloudStorage"];

/// A path that the gate has admitted.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Place(PathBuf);

impl std::ops::Deref for Place {
    type Target = Path;

    fn deref(&self) -> &Path {
        &self.0
    }
}

#[derive(Clone)]
pub struct Gate {
    home: Option<PathBuf>,
    data_dir: PathBuf,
    read_only: bool,
}

impl Gate {
    pub fn new(config: &Config) -> Self {
        let read_only = config.settings.permissions.read_only;
        Self { home: config.home.clone(), data_dir: config.data_dir.clone(), read_only }
    }

    #[cfg(test)]
    pub fn in_home(home: &Path) -> Self {
        Self { home: Some(home.into()), data_dir: home.join(".browser-mcp"), read_only: false }
    }

    /// Refuses a call for any of its paths, before the call does any work.
    pub fn check(&self, arguments: &Value) -> Result<()> {
        ARGUMENTS.iter().try_for_each(|(name, _)| self.admit(name, arguments[name].as_str()).map(drop))
    }

    /// The folder in `output_dir`, or else the usual one.
    pub fn folder(&self, given: Option<&str>) -> Result<Place> {
        self.need_writing("output_dir")?;
        Ok(self.admit("output_dir", given)?.unwrap_or_else(|| Place(self.downloads())))
    }

    /// The place that `argument` names. A blank one names none.
    pub fn admit(&self, argument: &str, given: Option<&str>) -> Result<Option<Place>> {
        let Some(given) = given.filter(|path| !path.trim().is_empty()) else { return Ok(None) };
        let known = ARGUMENTS.iter().find(|(name, _)| *name == argument);
        let (_, holds) = known.ok_or_else(|| Error::internal(format!("`{argument}` has no path rule")))?;
        self.need_writing(argument)?;
        let path = self.absolute(argument, given)?;
        let refuse = |cause: &str, hint: &str| {
            let message = format!("`{argument}` cannot be {}: {cause}", path.display());
            Err(Error::new(Kind::FileRefused, message, hint))
        };
        // Merely looking at a share would send it the user's Windows login.
        if is_share(&path) && !self.home.iter().any(|home| path.starts_with(home)) {
            return refuse("it is on another computer", "Choose a folder on a drive of this one.");
        }
        let real = resolve(&path);
        // A link may lead into a hidden place, or out of one that programs still read.
        if self.is_hidden(&path, Path::to_owned) || self.is_hidden(&real, resolve) {
            return refuse(
                "it lies in a hidden place, where programs keep their settings",
                "Choose a visible place, such as ~/Downloads, with no part of its path starting with a dot.",
            );
        }
        if self.is_ours(&real) {
            return refuse("browser-mcp keeps its own files there", "Choose a place such as ~/Downloads.");
        }
        let (endings, hint): (&[&str], _) = match holds {
            Holds::Files if real.is_file() => return refuse("it is a file", "Name a folder."),
            Holds::Files => return Ok(Some(Place(path))),
            Holds::Records => {
                (&["jsonl", "ndjson", "json", "txt", "log"], "Name a file such as comments.jsonl.")
            }
            Holds::Text => (
                &["", "txt", "text", "md", "html", "htm", "xml", "json", "csv", "log"],
                "Name a file such as page.txt, page.md or page.html.",
            ),
        };
        let name = path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
        let ending = name.rsplit_once('.').map_or("", |(_, ending)| ending);
        // Windows drops a last dot or space, and reads a colon as a stream of another file.
        if real.is_dir() || !endings.contains(&ending) || name.ends_with(['.', ' ']) || name.contains(':') {
            return refuse("it is not the name of a data file", hint);
        }
        if names::is_obeyed(&name) || (ending.is_empty() && real.starts_with("/etc")) {
            return refuse("programs or agents take instructions from a file of that name", hint);
        }
        Ok(Some(Place(path)))
    }

    /// Where a download that partly failed notes the files that it did save.
    pub(super) fn unfinished(&self) -> PathBuf {
        self.data_dir.join("unfinished")
    }

    fn downloads(&self) -> PathBuf {
        self.data_dir.join("downloads")
    }

    fn need_writing(&self, argument: &str) -> Result<()> {
        if !self.read_only {
            return Ok(());
        }
        Err(Error::new(
            Kind::Configuration,
            format!("`{argument}` writes a file, and this server is read-only"),
            "Leave it out, and the content comes in the reply.",
        ))
    }

    /// Reads a path as people type it: quoted, from `~`, or as a `file:` address.
    fn absolute(&self, argument: &str, given: &str) -> Result<PathBuf> {
        let text = given.trim();
        let unquoted = ['"', '\''].iter().find_map(|quote| text.strip_prefix(*quote)?.strip_suffix(*quote));
        let text = unquoted.unwrap_or(text);
        let path = match Url::parse(text) {
            Ok(url) if url.scheme() == "file" => url.to_file_path().ok(),
            _ => config::absolute(text, self.home.as_deref()),
        };
        let path =
            path.filter(|path| !path.to_string_lossy().contains(char::is_control)).ok_or_else(|| {
                Error::invalid(
                    format!("`{argument}` must be an absolute path, not {given:?}"),
                    "Start the path at the root or with ~, or leave it out.",
                )
            })?;
        let climbs = path.components().any(|part| part == Component::ParentDir) && !is_share(&path);
        Ok(if climbs { resolve(&path) } else { path.components().collect() })
    }

    /// The way to the home, the downloads or the temporary folder is the user's choice, and may be hidden.
    fn is_hidden(&self, path: &Path, spelt: fn(&Path) -> PathBuf) -> bool {
        let drives = self.home.iter().flat_map(|home| CLOUD_DRIVES.map(|drive| home.join(drive)));
        let bases =
            [self.downloads(), std::env::temp_dir()].into_iter().chain(drives).chain(self.home.clone());
        let below = bases.filter_map(|base| path.strip_prefix(spelt(&base)).ok());
        let own = below.min_by_key(|rest| rest.as_os_str().len()).unwrap_or(path);
        let is_system = |name: &str| own.iter().next().is_some_and(|first| first.eq_ignore_ascii_case(name));
        SYSTEM_FOLDER.is_some_and(is_system)
            || own.iter().any(|part| part.as_encoded_bytes().starts_with(b"."))
    }

    fn is_ours(&self, real: &Path) -> bool {
        let data_dir = resolve(&self.data_dir);
        // A data folder that holds the home holds everything.
        let is_apart = !self.home.iter().any(|home| resolve(home).starts_with(&data_dir));
        let is_extension =
            |folder: &Path| [PAIRING_FILE, "manifest.json"].iter().all(|f| folder.join(f).exists());
        (is_apart && real.starts_with(&data_dir) && !real.starts_with(resolve(&self.downloads())))
            || real.ancestors().any(is_extension)
    }
}

fn is_share(path: &Path) -> bool {
    let is_drive = |prefix: Prefix| matches!(prefix, Prefix::Disk(_) | Prefix::VerbatimDisk(_));
    matches!(path.components().next(), Some(Component::Prefix(start)) if !is_drive(start.kind()))
}

/// Where a path leads, with links followed as far as it exists.
fn resolve(path: &Path) -> PathBuf {
    path.components().fold(PathBuf::new(), |mut real, part| match part {
        Component::Normal(name) => real.join(name).canonicalize().unwrap_or_else(|_| real.join(name)),
        Component::ParentDir => {
            real.pop();
            real
        }
        _ => real.join(part),
    })
}

#[cfg(test)]
mod tests {
    use std::fs;

    use ext_core::tools::catalog::TOOLS;
    use serde_json::json;

    use super::*;

    fn refusal(gate: &Gate, argument: &str, path: &str) -> Option<Kind> {
        gate.check(&json!({argument: path})).err().map(|error| error.kind)
    }

    #[test]
    fn a_path_is_read_as_people_type_it() {
        let home = tempfile::tempdir().unwrap();
        let (gate, wanted) = (Gate::in_home(home.path()), home.path().join("a b"));
        let address = Url::from_file_path(&wanted).unwrap();
        for given in ["~/a b", " \"~/a b/\"\r\n", "'~//a b'", "~/./a b", address.as_str()] {
            assert_eq!(gate.folder(Some(given)).unwrap().as_os_str(), wanted.as_os_str(), "{given}");
        }
        assert_eq!(*gate.folder(Some("~/c/../a b")).unwrap(), resolve(&wanted));
        assert_eq!(*gate.folder(Some(" ")).unwrap(), home.path().join(".browser-mcp/downloads"));
        for given in ["videos", "./videos", "~other/videos", "~/a\nb"] {
            assert!(gate.folder(Some(given)).unwrap_err().message.contains("absolute"), "{given}");
        }
    }

    #[test]
    fn page_text_goes_only_into_a_visible_data_file() {
        let home = tempfile::tempdir().unwrap();
        let gate = Gate::in_home(home.path());
        fs::create_dir(home.path().join("folder.txt")).unwrap();
        let never = [
            "~/.settings/start.sh",
            "~/.settings/notes.txt",
            "~/.hidden.txt",
            "~/a/../.config/a.txt",
            "~/.browser-mcp/notes.txt",
            "~/.browser-mcp/downloads/../notes.txt",
            "~/.browser-mcp/downloads/.git/notes.txt",
            "~/start.sh",
            "~/start.sh:notes.txt",
            "~/start.sh.",
            "~/project/AGENTS.md",
            "~/project/Claude.local.MD",
            "~/project/review.instructions.md",
            "~/project/Makefile",
            "~/project/requirements-dev.txt",
            "~/project/package.json",
            "~/folder.txt",
        ];
        for (path, argument) in never.iter().flat_map(|path| [(path, "output_file"), (path, "save_text_to")])
        {
            assert_eq!(refusal(&gate, argument, path), Some(Kind::FileRefused), "{argument} {path}");
        }
        for path in ["~/notes.md", "~/notes", "~/page.html", "~/table.csv"] {
            assert_eq!(refusal(&gate, "output_file", path), Some(Kind::FileRefused), "{path}");
            assert_eq!(refusal(&gate, "save_text_to", path), None, "{path}");
        }
        for path in
            ["~/out/评论.JSONL", "~/v1.2/agents.json", "~/claude.txt", "~/.browser-mcp/downloads/a.ndjson"]
        {
            assert_eq!(refusal(&gate, "output_file", path), None, "{path}");
        }
        assert_eq!(fs::read_dir(home.path()).unwrap().count(), 1, "checking makes nothing");
    }

    #[cfg(unix)]
    #[test]
    fn a_link_leads_neither_into_a_hidden_place_nor_out_of_one() {
        let home = tempfile::tempdir().unwrap();
        for (link, target) in [("in", ".config"), (".out", "dotfiles"), ("videos", "disk")] {
            fs::create_dir(home.path().join(target)).unwrap();
            std::os::unix::fs::symlink(target, home.path().join(link)).unwrap();
        }
        let refusals = ["~/in/new", "~/.out/new", "~/videos/new"]
            .map(|path| refusal(&Gate::in_home(home.path()), "output_dir", path));
        assert_eq!(refusals, [Some(Kind::FileRefused), Some(Kind::FileRefused), None]);
    }

    #[test]
    fn our_own_folders_are_closed_wherever_they_lie() {
        let home = tempfile::tempdir().unwrap();
        let gate = Gate { data_dir: home.path().join("data"), ..Gate::in_home(home.path()) };
        fs::create_dir(home.path().join("loaded")).unwrap();
        for name in [PAIRING_FILE, "manifest.json"] {
            fs::write(home.path().join("loaded").join(name), "{}").unwrap();
        }
        let refusals = ["~/data/chrome", "~/loaded/pkg", "~/data/downloads/new"];
        let refusals = refusals.map(|path| refusal(&gate, "output_dir", path));
        assert_eq!(refusals, [Some(Kind::FileRefused), Some(Kind::FileRefused), None]);
    }

    /// The arguments that name a place on disk, by their name or by what their description says.
    fn paths_in(schema: &Value) -> Vec<String> {
        let is_path = |name: &str, field: &Value| {
            let description = field["description"].as_str().unwrap_or_default().to_lowercase();
            let words = ["dir", "directory", "folder", "path", "file", "filename", "output", "save"];
            field["type"].to_string().contains("string")
                && field.get("enum").is_none()
                && (name.split('_').any(|word| words.contains(&word)) || description.contains("absolute"))
        };
        let fields = schema["properties"].as_object().into_iter().flatten();
        fields.filter(|(name, field)| is_path(name, field)).map(|(name, _)| name.clone()).collect()
    }

    #[test]
    fn every_path_of_every_tool_passes_the_gate() {
        let home = tempfile::tempdir().unwrap();
        let gate = Gate::in_home(home.path());
        let read_only = Gate { read_only: true, ..gate.clone() };
        let mut checked = 0;
        for tool in TOOLS {
            for argument in paths_in(&tool.published().1) {
                let place = format!("{} {argument}", tool.name);
                assert_eq!(refusal(&gate, &argument, "~/.config/a.txt"), Some(Kind::FileRefused), "{place}");
                assert_eq!(refusal(&gate, &argument, "~/a.txt"), None, "{place}");
                assert_eq!(refusal(&read_only, &argument, "~/a.txt"), Some(Kind::Configuration), "{place}");
                assert!(!tool.effect.read_only || argument == "output_file", "{place} is marked read-only");
                checked += 1;
            }
            let saves = (tool.result)().is_some_and(|result| result.to_string().contains("\"sha256\""));
            assert!(!(saves && tool.effect.read_only), "{} saves files, and is marked read-only", tool.name);
        }
        assert!(checked >= 9, "only {checked} paths were found");
    }
}
