//! A temporary folder to run the binary in.

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::{LazyLock, Once};

use rusqlite::Connection;
use rusqlite::types::ValueRef;
use serde_json::Value;
use tempfile::TempDir;

pub const TEA: &str = "---\nname: tea\ndescription: Brew tea.\n---\n# Tea\nBoil water.\n";
pub const EXAMPLES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/examples");

/// The example library, indexed once for all the tests that only read it.
pub static EXAMPLE_INDEX: LazyLock<PathBuf> = LazyLock::new(|| {
    let sandbox = Sandbox::new();
    sandbox.json(&["index", &format!("{EXAMPLES}/skills")]);
    let kept = Path::new(env!("CARGO_TARGET_TMPDIR")).join("examples.db");
    let copy = kept.with_added_extension(std::process::id().to_string());
    fs::copy(sandbox.path("skills.db"), &copy).unwrap();
    fs::rename(copy, &kept).unwrap();
    kept
});

pub struct Sandbox(TempDir);

pub struct Run {
    pub code: i32,
    pub out: String,
    pub err: String,
}

impl Sandbox {
    pub fn new() -> Self {
        // One download, rather than one for each test that starts before it ends.
        static FETCH: Once = Once::new();
        let sandbox = Self(TempDir::new().unwrap());
        FETCH.call_once(|| drop(sandbox.run(&["embed"]).lines()));
        sandbox
    }

    /// With the example library's index as its `skills.db`.
    pub fn with_examples() -> Self {
        let sandbox = Self::new();
        fs::copy(&*EXAMPLE_INDEX, sandbox.path("skills.db")).unwrap();
        sandbox
    }

    /// With a model of random weights in its settings, for tests in which meaning plays no part.
    pub fn with_tiny_model() -> Self {
        let sandbox = Self(TempDir::new().unwrap());
        crate::frozen::write_tiny_model(&sandbox);
        sandbox.write("skilldb.toml", "model = 'tiny'");
        sandbox
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) -> &Self {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), content).unwrap();
        self
    }

    pub fn read(&self, name: &str) -> Vec<u8> {
        fs::read(self.path(name)).unwrap()
    }

    /// Writes `lib/ID/SKILL.md`. `more` is further frontmatter lines.
    pub fn skill(&self, id: &str, description: &str, more: &str, body: &str) -> &Self {
        let name = id.rsplit('/').next().unwrap();
        self.write(
            &format!("lib/{id}/SKILL.md"),
            format!("---\nname: {name}\ndescription: {description}\n{more}\n---\n{body}\n"),
        )
    }

    pub fn command(&self, args: &[&str]) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_skilldb"));
        command
            .args(args)
            .current_dir(self.0.path())
            .env_remove("SKILLDB")
            .env("XDG_DATA_HOME", self.path("data"))
            .env("SKILLDB_CACHE", self.path("cache"))
            .env("HOME", self.path("home"))
            .env(
                "XDG_CACHE_HOME",
                std::env::var_os("XDG_CACHE_HOME")
                    .unwrap_or(std::env::home_dir().unwrap().join(".cache").into()),
            );
        "CLAUDE_CONFIG_DIR CLAUDE_CODE_PLUGIN_CACHE_DIR CODEX_HOME COPILOT_HOME COPILOT_SKILLS_DIRS \
            GEMINI_CLI_HOME OPENCODE_CONFIG_DIR XDG_CONFIG_HOME XDG_STATE_HOME"
            .split(' ')
            .for_each(|name| _ = command.env_remove(name));
        command
    }

    /// With no model cache and no downloads.
    pub fn offline(&self, args: &[&str]) -> Command {
        let mut command = self.command(args);
        command.env("HF_HUB_CACHE", self.path("no-cache")).env("HF_HUB_OFFLINE", "1");
        command
    }

    pub fn run(&self, args: &[&str]) -> Run {
        Run::of(&mut self.command(args), "")
    }

    /// The `--json` output of a run that must succeed.
    pub fn json(&self, args: &[&str]) -> Value {
        self.run(&[&["--json"], args].concat()).json()
    }

    /// The `--json` output of a run that may have findings.
    pub fn report(&self, args: &[&str]) -> Value {
        let run = self.run(&[&["--json"], args].concat());
        assert!(run.code < 2, "{}", run.err);
        serde_json::from_str(&run.out).unwrap()
    }

    pub fn index(&self) -> Value {
        self.json(&["index", "lib"])
    }

    /// The ids that a query returns.
    pub fn ranked(&self, args: &[&str]) -> Vec<String> {
        strings(&self.json(&[&["query"], args].concat())["results"], "id")
    }

    /// Each row's values joined by `|`, read with no extension loaded.
    pub fn sql(&self, query: &str) -> Vec<String> {
        let connection = Connection::open(self.path("skills.db")).unwrap();
        let mut statement = connection.prepare(query).unwrap();
        let columns = statement.column_count();
        let cell = |value: ValueRef| match value {
            ValueRef::Null => "NULL".to_owned(),
            ValueRef::Integer(number) => number.to_string(),
            ValueRef::Real(number) => number.to_string(),
            ValueRef::Text(bytes) | ValueRef::Blob(bytes) => String::from_utf8_lossy(bytes).into_owned(),
        };
        let rows = statement.query_map([], |row| {
            Ok((0..columns).map(|at| cell(row.get_ref_unwrap(at))).collect::<Vec<_>>().join("|"))
        });
        rows.unwrap().map(Result::unwrap).collect()
    }

    /// The paths of all the files below a folder, in order.
    pub fn files_below(&self, folder: &str) -> Vec<String> {
        let entries = walkdir::WalkDir::new(self.path(folder)).sort_by_file_name().into_iter().flatten();
        let below = |path: &Path| path.strip_prefix(self.path(folder)).unwrap().to_str().unwrap().to_owned();
        entries.filter(|entry| !entry.file_type().is_dir()).map(|entry| below(entry.path())).collect()
    }

    /// The names in the sandbox's top folder.
    pub fn listing(&self) -> Vec<String> {
        let mut names: Vec<_> = fs::read_dir(self.0.path())
            .unwrap()
            .map(|entry| entry.unwrap().file_name().into_string().unwrap())
            .collect();
        names.sort();
        names
    }
}

impl Run {
    pub fn of(command: &mut Command, input: &str) -> Self {
        let mut child =
            command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        let (mut stdin, input) = (child.stdin.take().unwrap(), input.to_owned());
        std::thread::spawn(move || stdin.write_all(input.as_bytes()));
        let output = child.wait_with_output().unwrap();
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Self { code: output.status.code().unwrap(), out: text(output.stdout), err: text(output.stderr) }
    }

    pub fn json(&self) -> Value {
        assert_eq!(self.code, 0, "{}", self.err);
        serde_json::from_str(&self.out).unwrap()
    }

    pub fn lines(&self) -> Vec<Value> {
        assert_eq!(self.code, 0, "{}", self.err);
        self.out.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
    }

    /// Asserts that the job could not be done, and that the message holds each of `words`.
    #[track_caller]
    pub fn fails_with(&self, words: &[&str]) {
        assert_eq!(self.code, 2, "{}{}", self.out, self.err);
        for word in words {
            assert!(self.err.contains(word), "{word:?} is not in {:?}", self.err);
        }
    }
}

/// One string field of each object in an array.
pub fn strings(array: &Value, field: &str) -> Vec<String> {
    array.as_array().unwrap().iter().map(|item| item[field].as_str().unwrap().to_owned()).collect()
}

/// JSON lines, each with one field.
pub fn json_lines(field: &str, values: &[impl AsRef<str>]) -> String {
    values.iter().map(|value| serde_json::json!({field: value.as_ref()}).to_string() + "\n").collect()
}

/// A seeded source of choices, so that a failure can be repeated.
pub struct Dice(pub u64);

impl Dice {
    pub fn below(&mut self, limit: usize) -> usize {
        self.0 = self.0.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        (self.0 >> 33) as usize % limit
    }

    pub fn pick<'a>(&mut self, choices: &[&'a str]) -> &'a str {
        choices[self.below(choices.len())]
    }
}
