//! Separates what a skill is for from what it says it is not for.

use std::sync::LazyLock;

use regex::Regex;

/// A text in two parts.
#[derive(Debug, Default)]
pub struct Stance {
    pub favouring: String,
    pub against: String,
}

/// Refusals that can only be about the skill itself. "Do not use tabs for indenting" is not one.
const REFUSAL: &str = r"(?i-u)\b(?:
    (?:do\ not|don't|don\xE2\x80\x99t|never|should\ not|must\ not)[*_]*\ (?:be\ )?(?:used?|trigger(?:ed)?|invoked?|activated?|load(?:ed)?)
        (?:\ this(?:\ skill)?|\ it)?[*_]*(?::|\ (?:for|when|if|on|to)\b)
  | (?:when\ not\ to\ use|anti-?triggers?)[^\n:]{0,20}:
  | skill\ is\ not\ (?:intended\ |meant\ )?for\b)";
/// In a description, these too.
const DESCRIPTION_REFUSAL: &str = r"(?i)\bnot\ (?:intended\ |meant\ |suitable\ |designed\ )?for\b
  | \b(?:do\ not|don['’]t|never)\ (?:use|trigger|invoke|activate)\b
  | \bdoes(?:\ not|n['’]t)\ (?:cover|handle|apply|trigger)\b
  | \bskip(?:\ this)?(?:\ skill)?(?::|\ (?:for|when|if)\b)
  | \b(?:out\ of\ scope|exclusions?|excludes):";

/// Spanish, Portuguese, French, German, Russian and Chinese say it first, as do labels in Japanese and Korean.
const OTHER_REFUSAL: &str = r"(?i)
    \b(?:no|nunca)\ (?:l[oa]\ |se\ |debe\ )?(?:us(?:es?|ar|arl[oa]|arse|a)|utili[zc](?:es?|ar|arl[oa]|a)|sirve|aplica|activ(?:es?|ar))
        (?:\ esta\ (?:skill|habilidad))?(?::|\ (?:para|cuando|si|en|con)\b)
  | \b(?:no\ es|no\ apt[oa]|n[ãa]o\ [ée]|n[ãa]o\ indicad[oa])\ para\b | \b(?:no|não)\ para\b
  | \b(?:n[ãa]o|nunca)\ (?:[oa]\ |se\ |deve\ ser\ )?(?:us(?:e|ar|ad[oa])|utiliz(?:e|ar)|serve|aplica|a(?:tive|tivar|cione|cionar))
        (?:\ esta\ (?:skill|habilidade))?(?::|\ (?:para|quando|se|em|com|a)\b)
  | \b(?:ne\ (?:pas|jamais)\ (?:l['’])?(?:utiliser|d[ée]clencher)|(?:n|ne\ l)['’]utilisez?\ (?:pas|jamais)|ne\ (?:convient|sert|couvre|s['’]applique)\ pas)\b
  | \bpas\ (?:(?:fait|conçu|adapté|destiné)e?\ (?:pour|à|aux?)|pour)\b
  | \bnicht\ (?:(?:geeignet|gedacht|zuständig|verwenden|nutzen|benutzen|einsetzen)(?::|,?\ (?:f(?:ü|ue)r|wenn|bei|zum)\b)|f(?:ü|ue)r\b)
  | \bне\ (?:(?:использ|примен)\w+(?:\ этот\ (?:навык|скилл))?|подходит|предназначен\w*)(?::|,?\ (?:для|когда|если|при)\b) | \bне\ для\b
  | (?:不|不要|不应|不應|不可|请勿|請勿|勿)(?:[适適]?用[于於来來]) | 不[适適]合 | 不(?:负责|負責)
  | (?:不[适適]用|不要?[触觸][发發]|不要使用)(?:[场場]景|[范範][围圍]|[条條]件)?\ ?[:：]
  | (?:対象外|使わない(?:場面|場合)?|使用しない(?:場面|場合)?|사용하지\ (?:말\ 것|않는\ 경우)|사용\ 금지|제외)\ ?[:：]";
/// Japanese and Korean, and sometimes Chinese and German, say it last. The match is the whole clause.
const CLOSING_REFUSAL: &str = r"(?ix)(?:[^。.!?！？;；\n(（]|\.[a-z])+?
    (?: (?:には|では|は|に)[、\ ]?(?:この\w{1,4}を)?(?:使わない|使いません|使えません|使用し(?:ない|ません)|利用し(?:ない|ません)|向きません|向いていない|対象外|対応し(?:ない|ません))\w*
      | (?:에는|에|는|은|용으로는?)\ (?:(?:사용하지|쓰지|적합하지|다루지)\ (?:않|마|말)|사용\ 금지)\w*
      | [时時][，,]?(?:不要|请勿|請勿|不)(?:使用|[触觸][发發]|[适適]用)\w*
      | \ nicht\ (?:verwenden|nutzen|benutzen|einsetzen|geeignet) )
    (?:[。.!！;；)）]|$)";

static CLOSING: LazyLock<Regex> = LazyLock::new(|| Regex::new(CLOSING_REFUSAL).expect("a valid pattern"));
static IN_BODY: LazyLock<regex::bytes::Regex> = LazyLock::new(|| {
    regex::bytes::Regex::new(&format!("(?x){REFUSAL}|(?m:^)[-*_>\\ ]*not\\ for\\b")).expect("a valid pattern")
});
static IN_DESCRIPTION: LazyLock<regex::bytes::Regex> = LazyLock::new(|| {
    regex::bytes::Regex::new(&format!("(?x)(?:{DESCRIPTION_REFUSAL})|(?:{REFUSAL})|(?:{OTHER_REFUSAL})"))
        .expect("a valid pattern")
});
static HEADING: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = r"(?ix)^[^a-z]*(?:when\ (?:not\ to|to\ not)\ (?:use|trigger|activate|invoke|apply)|when\ to\ skip
        |(?:do\ not|don['’]t|never)\ (?:use|trigger)(?:\ this)?(?:\ skill|\ it)?(?:\ (?:for|when|if)\b|[^a-z]*$)
        |not\ for\b|out\ of\ scope|anti-?triggers?|should\ not\ trigger
        |cu[aá]ndo\ no\ usar|quando\ n[ãa]o\ usar|quand\ ne\ pas\ (?:l['’])?utiliser|wann\ nicht\ (?:zu\ )?(?:verwenden|nutzen)
        |когда\ не\ (?:использовать|применять)|不[适適]用(?:[场場]景|[范範][围圍])|何[时時]不(?:要|应|應)?使?用
        |使わない(?:場面|場合)|使用しない(?:場面|場合)|사용하지\ (?:말아야\ 할|않는)\ (?:때|경우))";
    Regex::new(pattern).expect("a valid pattern")
});

/// Whether everything under this heading says when not to use the skill.
pub fn is_negative_heading(heading: &str) -> bool {
    HEADING.is_match(heading)
}

pub fn split_description(text: &str) -> Stance {
    let mut stance = split(text, &IN_DESCRIPTION);
    // Most descriptions are English, and are spared the search.
    if !text.is_ascii() || text.contains(" nicht ") {
        for clause in CLOSING.find_iter(&stance.favouring) {
            stance.against.push_str(clause.as_str());
            stance.against.push('\n');
        }
        stance.favouring = CLOSING.replace_all(&stance.favouring, "").into_owned();
    }
    stance
}

pub fn split_body(text: &str) -> Stance {
    split(text, &IN_BODY)
}

fn split(text: &str, refusal: &regex::bytes::Regex) -> Stance {
    let (mut stance, mut done) = (Stance::default(), 0);
    while let Some(found) = refusal.find_at(text.as_bytes(), done) {
        let in_brackets = text[..found.start()].ends_with(['(', '（']);
        let end = found.end() + reach(&text[found.end()..], in_brackets);
        stance.favouring.push_str(&text[done..found.start()]);
        stance.against.push_str(&text[found.end()..end]);
        stance.against.push('\n');
        done = end;
    }
    stance.favouring.push_str(&text[done..]);
    stance
}

/// How far a refusal goes on: to the end of its sentence, or of the list that it introduces.
fn reach(rest: &str, in_brackets: bool) -> usize {
    let is_item =
        |line: &str| line.trim_start().starts_with(|c: char| "-*+".contains(c) || c.is_ascii_digit());
    let is_abbreviation = |at: usize| ["e.g", "i.e", " vs"].iter().any(|short| rest[..at].ends_with(short));
    for (at, c) in rest.char_indices() {
        let after = &rest[at + c.len_utf8()..];
        match c {
            ')' | '）' if in_brackets => return at,
            '。' | '！' => return at + c.len_utf8(),
            '.' | '!' | '?' if after.starts_with([' ', '\n']) && !is_abbreviation(at) => return at + 1,
            '\n' => {
                let lead = rest[..at].trim_end_matches(['*', '_', ' ']);
                if lead.is_empty() || lead.ends_with(':') {
                    let in_list = |line: &&str| {
                        line.starts_with([' ', '\n']) || (is_item(line) && !line.starts_with("**"))
                    };
                    return at
                        + 1
                        + after.split_inclusive('\n').take_while(in_list).map(str::len).sum::<usize>();
                }
                // Otherwise the sentence is only wrapped.
                if !after.trim_start_matches(' ').starts_with(char::is_lowercase) {
                    return at;
                }
            }
            _ => {}
        }
    }
    rest.len()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_refusal_ends_with_its_sentence_or_list() {
        let stance = split_description(
            "Brews tea. Do NOT use for coffee, e.g. espresso. Needs a pot (not for mugs) too.",
        );
        assert_eq!(stance.favouring, "Brews tea.  Needs a pot () too.");
        assert!(stance.against.contains("espresso") && stance.against.contains("mugs"));

        let stance =
            split_body("Brews tea.\n\n**Don’t use this skill for:**\n- coffee\n- cocoa\n\nBoil water.");
        assert_eq!(stance.favouring, "Brews tea.\n\n**Boil water.");
    }

    #[test]
    fn a_refusal_is_understood_in_eight_more_languages() {
        for (kept, refusal) in [
            ("泡茶。", "不适用于“咖啡”或可可。"),
            ("お茶を淹れます。", "「コーヒー」やココアには使わないでください。"),
            ("お茶を淹れます。", "対象外：コーヒー。"),
            ("차를 우립니다.", " 커피에는 사용하지 마세요."),
            ("Prepara té. ", "No usar para café."),
            ("Prepara chá. ", "Não use para café."),
            ("Prépare le thé. ", "Ne pas utiliser pour le café."),
            ("Kocht Tee. ", "Nicht für Kaffee."),
            ("Kocht Tee.", " Für Kaffee nicht verwenden."),
            ("Заваривает чай. ", "Не используйте для кофе."),
        ] {
            let stance = split_description(&format!("{kept}{refusal}"));
            assert_eq!(stance.favouring, kept);
            assert!(!stance.against.trim().is_empty(), "{refusal}");
            assert_eq!(split_description(kept).against, "");
        }
        assert!(is_negative_heading("Cuándo no usar") && is_negative_heading("不适用场景"));
    }

    #[test]
    fn advice_within_the_subject_is_no_refusal() {
        assert_eq!(split_body("Do not use boiling water for green tea.").against, "");
        assert!(
            is_negative_heading("❌ When NOT to Use") && is_negative_heading("Do not use this skill when")
        );
        assert!(
            !is_negative_heading("When to use and when not to use")
                && !is_negative_heading("Don't use teabags")
        );
    }
}
