//! Telling what a person asked from what else reaches the hook, which not every event marks.

/// A prompt made only of these words answers the agent, and asks for nothing new.
const REPLY_WORDS: &str = "yes yeah yep yup no nope ok okay sure fine right correct exactly agreed approved \
    good great nice cool perfect awesome excellent lgtm looks sounds seems works worked thanks thank thx ty you \
    please pls continue proceed resume go ahead on next keep going carry try again retry redo do it that this so \
    lets let done stop wait cancel undo hi hello hey all both and now then the to me for is much very well more \
    one step option first second last \
    sí si vale gracias sigue continúa continua adelante hola por favor muchas sim não obrigado obrigada pode olá \
    oui non merci bonjour accord vas beaucoup ja nein danke weiter bitte hallo mach \
    да нет спасибо продолжай давай дальше хорошо привет ок большое 네 응 아니 고마워 고맙습니다 감사합니다 계속 계속해 \
    좋아 안녕하세요 はい いいえ ありがとう ありがとうございます 続けて 続けてください お願いします こんにちは 了解 \
    好 好的 是 是的 对 對 不 可以 行 谢谢 謝謝 继续 繼續 请继续 請繼續 你好 没问题 确认 確認";

/// How the message starts that stands for a compacted conversation.
const SUMMARY_OPENING: &str = "This session is being continued from a previous conversation";

/// How the clients' own messages start, where they have no tag.
const MACHINE_OPENINGS: [&str; 7] = [
    SUMMARY_OPENING,
    "Caveat: The messages below were generated",
    "Stop hook feedback:",
    "Base directory for this skill:",
    "[Request interrupted",
    "[SYSTEM",
    "[Scheduled",
];

/// The person's own words, or why the hook has nothing to say.
pub fn request(prompt: &str) -> Result<&str, &'static str> {
    let mut rest = prompt.trim();
    while let Some(tag) = opening_tag(rest) {
        // These come before what the person typed. Any other tag of that style is the whole message.
        let is_context = tag == "system-reminder" || tag.starts_with("ide_");
        match rest.split_once(&format!("</{tag}>")) {
            Some((_, after)) if is_context && !after.trim().is_empty() => rest = after.trim_start(),
            _ => return Err("a program wrote it"),
        }
    }
    match rest {
        "" => Err("it is empty"),
        _ if command_name(rest).is_some() => Err("it is a command, which names its own skill"),
        _ if MACHINE_OPENINGS.iter().any(|opening| rest.starts_with(opening)) => Err("a program wrote it"),
        _ if is_bare_reply(rest) => Err("it is a bare reply"),
        _ => Ok(rest),
    }
}

pub fn is_summary(prompt: &str) -> bool {
    prompt.trim_start().starts_with(SUMMARY_OPENING)
}

fn is_bare_reply(text: &str) -> bool {
    let mut words = text
        .split(|c: char| !c.is_alphabetic())
        .filter(|word| word.chars().nth(1).is_some() || !word.is_ascii());
    words.all(|word| {
        let lower = word.to_lowercase();
        REPLY_WORDS.split(' ').any(|reply| reply == lower)
    })
}

/// The name in `/name` or Codex's `$name`, but not a path like `/etc/hosts` or a variable like `$HOME`.
pub fn command_name(text: &str) -> Option<&str> {
    let word = text.split_whitespace().next().unwrap_or_default();
    let slashed = word.strip_prefix('/').filter(|name| !name.contains('/'));
    slashed.or(word.strip_prefix('$').filter(|name| name.starts_with(char::is_lowercase)))
}

/// Clients name their tags like `task-notification`. Pasted HTML and XML seldom starts with one.
fn opening_tag(text: &str) -> Option<&str> {
    let name = text.strip_prefix('<')?.split(|c: char| c == '>' || c.is_whitespace()).next()?;
    let is_name = name.chars().all(|c| c.is_ascii_alphanumeric() || "-_".contains(c));
    (is_name && name.starts_with(char::is_alphabetic) && name.contains(['-', '_'])).then_some(name)
}
