//! Upgrades of a tiny program, with real git and real cargo.

use std::fs;

use super::*;

struct Project {
    dir: tempfile::TempDir,
    root: PathBuf,
}

fn git(dir: &Path, arguments: &[&str]) -> String {
    let author = ["-c", "user.name=Test", "-c", "user.email=test@example.com", "-c", "commit.gpgsign=false"];
    Checkout { root: dir, program: PathBuf::new(), built: None }.git(&[&author, arguments].concat()).unwrap()
}

fn commit(dir: &Path, source: &str) {
    fs::write(dir.join("main.rs"), source).unwrap();
    git(dir, &["add", "."]);
    git(dir, &["commit", "-m", "Change"]);
}

impl Project {
    fn new() -> Self {
        let dir = tempfile::tempdir().unwrap();
        let upstream = dir.path().join("upstream");
        git(dir.path(), &["init", "upstream"]);
        let package = "name = \"tiny\"\nversion = \"0.1.0\"\n";
        let manifest =
            format!("[package]\n{package}[[bin]]\nname = \"tiny\"\npath = \"main.rs\"\n[workspace]\n");
        fs::write(upstream.join("Cargo.toml"), manifest).unwrap();
        fs::write(upstream.join("Cargo.lock"), format!("version = 4\n[[package]]\n{package}")).unwrap();
        fs::write(upstream.join(".gitignore"), "target").unwrap();
        commit(&upstream, "fn main() {}");
        git(dir.path(), &["clone", "upstream", "checkout"]);
        Self { root: dir.path().join("checkout"), dir }
    }

    fn publish(&self, source: &str) {
        commit(&self.dir.path().join("upstream"), source);
    }

    fn head(&self) -> String {
        git(&self.root, &["rev-parse", "HEAD"])
    }

    fn program(&self) -> PathBuf {
        self.root.join("target/debug/tiny")
    }

    fn upgrade(&self, apply: bool) -> Outcome {
        upgrade(
            Some(&Checkout { root: &self.root, program: self.program(), built: Some(&self.head()) }),
            apply,
        )
    }

    fn output(&self) -> String {
        String::from_utf8(Command::new(self.program()).output().unwrap().stdout).unwrap()
    }
}

#[test]
fn rebuilds_after_a_fast_forward_and_keeps_everything_when_the_build_fails() {
    let project = Project::new();
    let current = project.upgrade(true);
    assert_eq!((current.ok, current.state, current.restart_required), (true, State::UpToDate, false));

    project.publish("fn main() { print!(\"two\") }");
    let check = project.upgrade(false);
    assert_eq!((check.ok, check.state, check.behind, check.changed), (true, State::Behind, Some(1), false));
    let applied = project.upgrade(true);
    assert_eq!((applied.ok, applied.state, applied.restart_required), (true, State::UpToDate, true));
    assert_eq!((applied.local_commit, project.output()), (check.remote_commit, "two".into()));

    let head = project.head();
    project.publish("fn main() { compile_error!(\"this build is meant to fail\") }");
    let failed = project.upgrade(true);
    assert_eq!((failed.ok, failed.state, failed.changed), (false, State::Blocked, false));
    assert_eq!((project.head(), project.output()), (head, "two".into()));
}

#[test]
fn refuses_a_dirty_tree_a_diverged_branch_and_a_branch_without_upstream() {
    let project = Project::new();
    let refusal = || {
        let (head, outcome) = (project.head(), project.upgrade(true));
        assert_eq!((outcome.ok, outcome.state, project.head()), (false, State::Blocked, head));
        outcome.detail
    };
    project.publish("// theirs");
    fs::write(project.root.join("main.rs"), "// mine").unwrap();
    assert!(refusal().contains("not committed"));

    commit(&project.root, "// mine");
    assert_eq!(project.upgrade(false).state, State::Diverged);
    assert!(refusal().contains("diverged"));

    git(&project.root, &["switch", "-c", "experiment"]);
    assert!(refusal().contains("no branch with an upstream"));
}
