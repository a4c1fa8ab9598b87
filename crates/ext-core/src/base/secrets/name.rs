//! Which names of fields and parameters hold a secret.

/// How sure a name is to hold a secret.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Secrecy {
    /// Also names what is no secret, such as a talk or a mail's last lines.
    Doubtful,
    /// A secret, but links that are meant to be followed carry it too.
    Token,
    /// Opens an account.
    Credential,
}

/// These count anywhere in a name.
const PASSWORDS: [&str; 9] =
    ["password", "passwd", "passwort", "passcode", "passphrase", "motdepasse", "contrase", "密码", "密碼"];
/// These count at the end of a name, or before one of [`FORMS`].
const CREDENTIALS: &str = "accesstoken refreshtoken idtoken authtoken oauthtoken sessiontoken apitoken privatetoken \
    bearertoken logintoken secret secretkey apikey privatekey sessionkey sessionid sessid sessdata authorization \
    cookie cardnumber cvv cvc";
const TOKENS: &str = "token jwt csrf xsrf bearer accesskey authkey authcode credential samlresponse otp pwd";
const FORMS: [&str; 8] = ["value", "string", "str", "data", "hash", "raw", "header", "v"];
const DOUBTFUL: [&str; 6] = ["session", "sid", "sig", "signature", "ticket", "pin"];
/// With one of these before it, a token is a place in a list or a link's own check.
const PUBLIC_TOKENS: [&str; 7] = ["xsec", "page", "next", "continuation", "pagination", "cursor", "sync"];
/// A name that ends so says something about a secret, and does not hold it.
const FACTS: &str =
    "at changed count enabled expired expires hint label length policy required reset strength type url";
/// `user_pass` is a password, and `boarding_pass` is none.
const OWNERS: &str = "account admin again confirm current db input login my new old re repeat txt u user";

pub fn secrecy(name: &str) -> Option<Secrecy> {
    let mut words = words(name);
    let is_in = |list: &str, word: &str| list.split(' ').any(|known| known == word);
    while words.last().is_some_and(|last| FORMS.contains(&last.as_str())) {
        words.pop();
    }
    let (last, others) = words.split_last()?;
    let whole = words.concat();
    let stem = whole.strip_suffix('s').unwrap_or(&whole);
    let ends_in = |list: &str| list.split(' ').any(|end| whole.ends_with(end) || stem.ends_with(end));
    let owner = ["pass", "pw", "psw"].iter().find_map(|short| last.strip_suffix(short));
    let is_short_password = owner.is_some_and(|owner| owner.is_empty() || is_in(OWNERS, owner))
        && others.iter().all(|word| is_in(OWNERS, word));
    let is_public = |before: &str| PUBLIC_TOKENS.iter().any(|kind| before.ends_with(kind));
    if is_in(FACTS, last) || whole.strip_suffix("token").is_some_and(is_public) {
        None
    } else if PASSWORDS.iter().any(|word| whole.contains(word)) || is_short_password || ends_in(CREDENTIALS) {
        Some(Secrecy::Credential)
    } else if ends_in(TOKENS) || whole.starts_with("csrf") || whole == "auth" {
        Some(Secrecy::Token)
    } else {
        DOUBTFUL.contains(&last.as_str()).then_some(Secrecy::Doubtful)
    }
}

/// The lower-case words of a name in any style, without digits.
fn words(name: &str) -> Vec<String> {
    let (mut words, mut previous) = (Vec::<String>::new(), ' ');
    for character in name.chars() {
        if character.is_alphabetic() {
            let continues =
                previous.is_alphabetic() && !(previous.is_lowercase() && character.is_uppercase());
            match words.last_mut().filter(|_| continues) {
                Some(word) => word.extend(character.to_lowercase()),
                None => words.push(character.to_lowercase().collect()),
            }
        }
        previous = character;
    }
    words
}
