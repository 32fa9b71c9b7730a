//! A Git source as it is written: `URL`, `URL#REF` or `URL#REF:FOLDER`.

use std::fmt;
use std::sync::LazyLock;

use regex::Regex;

/// A URL, or the `user@host:path` of scp. Git's `helper::address` form could name a command, so it is neither.
static ADDRESS: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"^(?:[A-Za-z][A-Za-z0-9+]+://|\w[\w.-]*@[\w.-]+:)").expect("a valid pattern")
});
/// Git would run a helper program for any other scheme. That of scp's form is empty.
const SCHEMES: [&str; 6] = ["https", "http", "ssh", "git", "file", ""];
/// The login of any URL, such as one that `insteadOf` put in place of the written one.
static LOGIN: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"://[^/\s]*@").expect("a valid pattern"));

/// A repository, and the part of it that is wanted.
#[derive(Clone)]
pub struct Remote {
    /// As it was written, with any credentials. It goes to Git and nowhere else.
    url: String,
    /// Empty for the default branch.
    pub reference: String,
    pub folder: String,
}

/// A URL taken apart.
struct UrlParts<'a> {
    scheme: &'a str,
    /// The user and password.
    login: &'a str,
    /// The host and path.
    place: &'a str,
    query: &'a str,
}

impl Remote {
    /// Returns `None` for text that does not start like a repository's address.
    pub fn parse(written: &str) -> Option<Self> {
        let written = written.trim();
        ADDRESS.is_match(written).then(|| Self::new(written.trim_start_matches("git+")))
    }

    fn new(written: &str) -> Self {
        // A password may hold a `#`, which then comes between its `:` and its `@`, with no path before it.
        let authority = written.find("://").map_or(0, |at| at + 3);
        let login = written[authority..].split('/').next().and_then(|first| first.rsplit_once('@'));
        let host =
            authority + login.filter(|(login, _)| login.contains(':')).map_or(0, |(login, _)| login.len());
        let url_end = written[host..].find('#').map_or(written.len(), |at| host + at);
        let fragment = written[url_end..].trim_start_matches('#');
        let (reference, folder) = fragment.split_once(':').unwrap_or((fragment, ""));
        let folder: Vec<&str> = folder.split('/').filter(|part| !matches!(*part, "" | ".")).collect();
        Self { url: written[..url_end].to_owned(), reference: reference.to_owned(), folder: folder.join("/") }
    }

    /// Says what is wrong with it, if Git could take any part for an option, a pattern or a way out.
    pub fn check(&self) -> Result<(), &'static str> {
        let UrlParts { scheme, login, place, .. } = self.parts();
        let is_special = |c: char| c.is_control() || c.is_whitespace() || "~^?*[\\".contains(c);
        if place.is_empty() || place.starts_with('-') || self.url.contains(char::is_control) {
            Err("it is not the address of a repository")
        } else if !SCHEMES.contains(&scheme.to_ascii_lowercase().as_str()) {
            Err("a repository's URL starts with https://, http://, ssh://, git:// or file://")
        } else if login.contains(['/', '#', '?']) {
            Err("its user or password has a `/`, `#` or `?`; write those as %2F, %23 and %3F")
        } else if super::archive_stem(place).is_some() {
            Err("archives are not downloaded; fetch it first and name the file")
        } else if self.reference.starts_with(['-', '+']) || self.reference.contains(is_special) {
            Err("what follows `#` is not a branch, a tag or a commit id")
        } else if self.folder.split('/').any(|part| part == ".." || part.contains('\\')) {
            Err("its folder must lie inside the repository, as in URL#main:skills")
        } else {
            Ok(())
        }
    }

    pub fn url_with_credentials(&self) -> &str {
        &self.url
    }

    /// The URL without its user, password or query, any of which may be a token.
    pub fn public_url(&self) -> String {
        match self.parts() {
            UrlParts { scheme: "", place, .. } => place.to_owned(),
            UrlParts { scheme, place, .. } => format!("{scheme}://{place}"),
        }
    }

    /// The source as a later run can name it. The user of SSH is no secret, and the server needs it.
    pub fn without_secrets(&self) -> String {
        let UrlParts { scheme, login, place, .. } = self.parts();
        let user = login.split(':').next().unwrap_or(login);
        let is_kept = !user.is_empty() && (scheme.is_empty() || scheme.eq_ignore_ascii_case("ssh"));
        let shown = self.to_string();
        if is_kept { shown.replacen(place, &format!("{user}@{place}"), 1) } else { shown }
    }

    /// The source that was likely meant, if this looks like a folder's page on GitHub or GitLab.
    pub fn behind_web_page(&self) -> Option<String> {
        let url = self.public_url();
        let (repository, rest) = url.split_once("/-/tree/").or_else(|| url.split_once("/tree/"))?;
        let wanted = rest.trim_end_matches('/').replacen('/', ":", 1);
        url.starts_with("http").then(|| format!("{repository}#{wanted}"))
    }

    /// What an index records. Of a repository on this machine, that is only its name.
    pub fn origin(&self) -> String {
        if self.is_local() { self.names().pop().unwrap_or_default() } else { self.public_url() }
    }

    /// The host and the folders down to the repository's name.
    pub fn names(&self) -> Vec<String> {
        let place = self.parts().place.trim_end_matches('/').trim_end_matches(".git");
        let names = place.split(['/', ':']).filter(|name| !matches!(*name, "" | "." | ".."));
        names.map(str::to_owned).collect()
    }

    /// Takes its credentials out of a message of Git's.
    pub fn redacted(&self, message: &str) -> String {
        let UrlParts { login, query, .. } = self.parts();
        let mut message = message.replace(&self.url, &self.public_url());
        // A short user name such as `git` is no secret, and blanking it would garble the message.
        let (user, password) = login.split_once(':').unwrap_or((login, ""));
        for secret in [query, password, if user.len() < 12 { "" } else { user }] {
            if !secret.is_empty() {
                message = message.replace(secret, "***");
            }
        }
        LOGIN.replace_all(&message, "://").into_owned()
    }

    fn is_local(&self) -> bool {
        self.parts().scheme.eq_ignore_ascii_case("file")
    }

    fn parts(&self) -> UrlParts<'_> {
        let (scheme, rest) = self.url.split_once("://").unwrap_or(("", &self.url));
        // An `@` in the path is no login, unless what comes before the path is a password that has a `/` in it.
        let first = rest.split('/').next().unwrap_or(rest);
        let has_bad_port = first.rsplit_once(':').is_some_and(|(_, port)| {
            !scheme.is_empty() && !port.ends_with(']') && port.parse::<u16>().is_err()
        });
        let at = first.rfind('@').or_else(|| rest.rfind('@').filter(|_| has_bad_port));
        let (login, rest) = at.map_or(("", rest), |at| (&rest[..at], &rest[at + 1..]));
        let (place, query) = rest.split_once('?').unwrap_or((rest, ""));
        UrlParts { scheme, login, place, query }
    }
}

impl fmt::Display for Remote {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(&self.public_url())?;
        match (self.reference.as_str(), self.folder.as_str()) {
            ("", "") => Ok(()),
            (reference, "") => write!(out, "#{reference}"),
            (reference, folder) => write!(out, "#{reference}:{folder}"),
        }
    }
}

impl fmt::Debug for Remote {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        fmt::Display::fmt(self, out)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn remote(written: &str) -> Remote {
        Remote::parse(written).unwrap()
    }

    #[test]
    fn a_later_run_gets_the_ssh_user_and_no_token() {
        for (written, kept) in [
            ("git@host:team/repo.git#v1:skills", "git@host:team/repo.git#v1:skills"),
            ("ssh://git:secret@host:22/repo", "ssh://git@host:22/repo"),
            ("https://token@host/repo#main", "https://host/repo#main"),
        ] {
            assert_eq!(remote(written).without_secrets(), kept);
        }
    }

    #[test]
    fn a_login_that_git_was_given_elsewhere_is_redacted() {
        let message = "could not read Password for 'https://token@host': prompts disabled";
        assert_eq!(remote("git@host:repo").redacted(message), message.replace("token@", ""));
    }

    #[test]
    fn a_folders_web_page_suggests_its_source() {
        for page in ["https://host/a/b/tree/main/x/y/", "https://host/a/b/-/tree/main/x/y?ref_type=heads"] {
            assert_eq!(remote(page).behind_web_page().unwrap(), "https://host/a/b#main:x/y");
        }
        assert_eq!(remote("https://host/a/tree").behind_web_page(), None);
    }
}
