//! What a block's words and characters say about it.

/// Stock phrases. Each is an input of the scorer, so a change here calls for new weights.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Phrase {
    /// Announces other pages.
    Further,
    /// Announces what readers wrote.
    Comments,
    /// Asks the reader to sign up, follow or get in touch.
    Appeal,
    SmallPrint,
    /// The label of a button or a menu entry.
    Command,
    /// Says who wrote a text or took a picture, and when.
    Credit,
    /// Announces facts about the page's subject.
    Facts,
}

pub const PHRASES: usize = Phrase::Facts as usize + 1;

/// In a longer text, these phrases are mostly its subject.
const MAX_PHRASED: usize = 400;

/// The phrase that starts at a word, given the word after it.
fn phrase(word: &str, next: &str) -> Option<Phrase> {
    Some(match (word, next) {
        ("related", "work" | "works" | "research" | "literature" | "to") => return None,
        ("related" | "recommended" | "similar" | "trending" | "popular" | "suggested" | "latest", _)
        | ("also", "like" | "viewed" | "bought" | "read" | "be" | "enjoy")
        | ("may" | "might", "also" | "like")
        | ("more", "from" | "stories" | "like" | "articles" | "news" | "to" | "in" | "on" | "posts")
        | ("most", "read" | "viewed")
        | ("recent" | "other" | "next" | "previous", "post" | "posts" | "article" | "articles")
        | ("recently", "viewed")
        | ("read" | "up", "next" | "also")
        | ("bought", "together")
        | ("top", "stories") => Phrase::Further,
        ("comments" | "comment" | "reviews" | "responses" | "replies", _)
        | ("a", "reply" | "review")
        | ("customers" | "clients", "say")
        | ("verified", "buyer" | "purchase") => Phrase::Comments,
        ("subscribe" | "newsletter" | "newsletters" | "inbox" | "unsubscribe" | "donate", _)
        | ("sign", "up")
        | ("follow" | "contact" | "join" | "email" | "call", "us" | "our")
        | ("click", "here")
        | ("get", "started" | "in")
        | ("free", "trial" | "shipping")
        | ("a", "demo") => Phrase::Appeal,
        ("cookies" | "copyright" | "affiliate" | "trademarks" | "javascript" | "recaptcha", _)
        | ("rights", "reserved")
        | ("privacy" | "cookie", "policy" | "notice" | "settings")
        | ("terms", "of" | "and")
        | ("your", "browser") => Phrase::SmallPrint,
        ("share" | "tweet" | "facebook" | "twitter" | "pinterest" | "linkedin" | "whatsapp", _)
        | ("login" | "cart" | "wishlist" | "advertisement" | "loading" | "menu" | "reply", _)
        | ("sign" | "log", "in")
        | ("add" | "skip" | "back", "to")
        | ("read" | "learn" | "show" | "view" | "see" | "load", "more" | "all" | "less")
        | ("quick", "view" | "shop" | "add")
        | ("shop" | "buy", "now")
        | ("sort" | "filter", "by") => Phrase::Command,
        ("posted" | "published" | "updated" | "ago" | "getty" | "photo" | "joined" | "tags", _)
        | ("written" | "reporting" | "edited" | "editing", "by")
        | ("the", "author")
        | ("min" | "minute", "read") => Phrase::Credit,
        ("description" | "specifications" | "features" | "overview" | "faq" | "faqs" | "conclusion", _)
        | ("ingredients" | "introduction" | "parameters" | "example" | "examples" | "references", _)
        | ("frequently", "asked")
        | ("product", "details") => Phrase::Facts,
        _ => return None,
    })
}

/// Chinese has no spaces, so its phrases are two characters in a row.
fn chinese_phrase(first: char, second: char) -> Option<Phrase> {
    Some(match (first, second) {
        ('相', '关')
        | ('推', '荐')
        | ('热', '门')
        | ('最', '新')
        | ('猜', '你')
        | ('延', '伸')
        | ('一', '篇') => Phrase::Further,
        ('评', '论') | ('留', '言') | ('跟', '帖') => Phrase::Comments,
        ('关', '注') | ('扫', '码') | ('订', '阅') | ('下', '载') | ('注', '册') => Phrase::Appeal,
        ('版', '权') | ('声', '明') | ('转', '载') | ('备', '案') | ('许', '可') => {
            Phrase::SmallPrint
        }
        ('分', '享')
        | ('登', '录')
        | ('回', '复')
        | ('举', '报')
        | ('收', '藏')
        | ('首', '页')
        | ('更', '多') => Phrase::Command,
        ('来', '源') | ('编', '辑') | ('作', '者') | ('发', '表') | ('发', '布') | ('积', '分') => {
            Phrase::Credit
        }
        _ => return None,
    })
}

#[derive(Clone, Copy, Default)]
pub struct Wording {
    pub words: u32,
    pub digits: u32,
    pub capitals: u32,
    pub commas: u32,
    pub stops: u32,
    /// Characters such as `|` and `»`, which stand between links.
    pub dividers: u32,
    /// Words such as "I" and "my", of which posts and reviews are full.
    pub personal: u32,
    /// Words such as "we" and "your", with which a firm speaks to its customers.
    pub addressing: u32,
    pub has_price: bool,
    pub has_year: bool,
    /// Says since when someone is a member.
    pub tells_membership: bool,
    pub last: char,
    /// The same for blocks that differ only in their digits.
    pub hash: u32,
    phrases: u8,
}

impl Wording {
    /// `lower` is `text` in lower case.
    pub fn of(text: &str, lower: &str) -> Self {
        let mut it = Self::default();
        let is_phrased = text.len() <= MAX_PHRASED;
        let (mut has_currency, mut phrases) = (false, 0);
        let mut note = |phrase: Option<Phrase>| phrases |= phrase.map_or(0, |phrase| 1 << phrase as u8);
        for character in text.chars().filter(|character| !character.is_whitespace()) {
            match character {
                '0'..='9' => it.digits += 1,
                'A'..='Z' => it.capitals += 1,
                ',' | ';' | '，' | '、' | '；' => it.commas += 1,
                '.' | '!' | '?' | '。' | '！' | '？' => it.stops += 1,
                '|' | '»' | '›' | '>' | '·' | '•' | '/' | '→' => it.dividers += 1,
                '$' | '€' | '£' | '¥' | '￥' | '₹' | '₩' | '₽' | '元' => has_currency = true,
                '©' => note(Some(Phrase::SmallPrint)),
                '\u{4e00}'.. if is_phrased => note(chinese_phrase(it.last, character)),
                _ => {}
            }
            if !character.is_ascii_digit() {
                it.hash = mix(it.hash, character.into());
            }
            it.last = character;
        }
        let mut previous = "";
        for word in words(lower).chain([""]) {
            it.words += u32::from(!word.is_empty());
            it.has_year |=
                word.len() == 4 && word.parse().is_ok_and(|year: u32| (1990..2100).contains(&year));
            it.tells_membership |= matches!(
                (previous, word),
                (_, "joined" | "registered") | ("join", "date") | ("member", "since") | ("注", "册")
            );
            match word {
                "i" | "my" | "me" | "我" => it.personal += 1,
                "we" | "our" | "us" | "you" | "your" | "您" => it.addressing += 1,
                "usd" | "eur" | "gbp" | "chf" | "kr" | "zł" | "rs" => has_currency = true,
                _ => {}
            }
            if is_phrased {
                note(phrase(previous, word));
            }
            previous = word;
        }
        Self { has_price: has_currency && it.digits > 0, phrases, ..it }
    }

    /// Its stock phrases are its subject after all.
    pub fn forget_phrases(&mut self) {
        self.phrases &= 1 << Phrase::Facts as u8;
    }

    /// Whether it announces other pages or what readers wrote.
    pub fn announces(&self) -> bool {
        self.has(Phrase::Further) || self.has(Phrase::Comments)
    }

    pub fn has(&self, phrase: Phrase) -> bool {
        self.has_bit(phrase as usize)
    }

    pub fn has_bit(&self, bit: usize) -> bool {
        self.phrases >> bit & 1 != 0
    }

    pub fn ends_a_sentence(&self) -> bool {
        matches!(self.last, '.' | '!' | '?' | '。' | '！' | '？' | '”' | '"')
    }

    pub fn introduces(&self) -> bool {
        matches!(self.last, ':' | '：')
    }
}

/// Runs of letters and digits. Each Chinese or Japanese character is a word.
pub fn words(text: &str) -> impl Iterator<Item = &str> {
    let stands_alone = |character: char| matches!(character, '\u{3040}'..='\u{9fff}');
    let mut rest = text;
    std::iter::from_fn(move || {
        rest = rest.trim_start_matches(|it: char| !it.is_alphanumeric());
        let first = rest.chars().next()?;
        let end = match stands_alone(first) {
            true => first.len_utf8(),
            false => rest.find(|it: char| !it.is_alphanumeric() || stands_alone(it)).unwrap_or(rest.len()),
        };
        let word;
        (word, rest) = rest.split_at(end);
        Some(word)
    })
}

/// One step of a hash that is the same on every platform, as training needs.
pub fn mix(hash: u32, value: u32) -> u32 {
    (hash.rotate_left(5) ^ value).wrapping_mul(0x9e37_79b1)
}
