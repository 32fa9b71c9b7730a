//! The environment variables that Hugging Face's own clients read, with the same meanings.

use std::path::{Path, PathBuf};
use std::{env, fs};

use regex::{Captures, Regex};

/// The hub's address, with no slash at its end.
pub fn endpoint() -> String {
    let endpoint = variable("HF_ENDPOINT").unwrap_or_else(|| "https://huggingface.co".into());
    endpoint.trim_end_matches('/').to_owned()
}

/// The name of the variable that forbids downloads, if one does.
pub fn offline_switch() -> Option<&'static str> {
    let deciding =
        ["HF_HUB_OFFLINE", "TRANSFORMERS_OFFLINE"].into_iter().find(|name| variable(name).is_some());
    deciding.filter(|name| is_true(name))
}

/// The folder that holds a subfolder for each cached model.
pub fn cache_folder() -> Option<PathBuf> {
    path_variable("HF_HUB_CACHE")
        .or_else(|| path_variable("HUGGINGFACE_HUB_CACHE"))
        .or_else(|| Some(hub_home()?.join("hub")))
}

/// The user's access token, from the environment or from the file that `hf auth login` writes.
pub fn token() -> Option<String> {
    if is_true("HF_HUB_DISABLE_IMPLICIT_TOKEN") {
        return None;
    }
    let token = variable("HF_TOKEN").or_else(|| variable("HUGGING_FACE_HUB_TOKEN")).or_else(saved_token)?;
    let token = token.trim();
    let fits_a_header = !token.is_empty() && token.bytes().all(|byte| byte.is_ascii_graphic());
    fits_a_header.then(|| token.to_owned())
}

fn saved_token() -> Option<String> {
    let path = path_variable("HF_TOKEN_PATH").or_else(|| Some(hub_home()?.join("token")))?;
    if path.is_file() { fs::read_to_string(path).ok() } else { None }
}

fn hub_home() -> Option<PathBuf> {
    path_variable("HF_HOME")
        .or_else(|| Some(path_variable("XDG_CACHE_HOME")?.join("huggingface")))
        .or_else(|| Some(env::home_dir()?.join(".cache/huggingface")))
}

/// Expands `~`, `$NAME` and `${NAME}`, which no shell has seen if the value comes from a unit or a `.env` file.
fn path_variable(name: &str) -> Option<PathBuf> {
    let value = variable(name)?;
    let reference = Regex::new(r"\$(\w+)|\$\{([^}]*)\}").expect("the pattern is valid");
    let expanded = reference.replace_all(&value, |found: &Captures| {
        let (whole, [name]) = found.extract();
        env::var(name).unwrap_or_else(|_| whole.to_owned())
    });
    let path = Path::new(expanded.as_ref());
    match (path.strip_prefix("~"), env::home_dir()) {
        (Ok(below), Some(home)) => Some(home.join(below)),
        _ => Some(path.to_owned()),
    }
}

fn is_true(name: &str) -> bool {
    variable(name).is_some_and(|value| ["1", "on", "yes", "true"].contains(&value.to_lowercase().as_str()))
}

fn variable(name: &str) -> Option<String> {
    env::var(name).ok().filter(|value| !value.is_empty())
}
