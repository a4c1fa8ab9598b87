//! Recognises pages that stand between the reader and the content.
//!
//! A wall has little text, so an article about CAPTCHAs is none. It also asks for nothing else, so
//! a form with a CAPTCHA widget is none.

use super::Wall;
use super::measured::Measured;
use crate::page::dom::{Node, NodeId};

/// A page with more text outside its links has something of its own to say.
const MAX_CHALLENGE_TEXT: u32 = 900;
const MAX_LOGIN_TEXT: u32 = 400;
/// A widget gives a wall away only where it is nearly all that there is.
const MAX_TEXT_BESIDE_WIDGET: u32 = 150;

/// The whole titles of interstitials.
const TITLES: &str = "just a moment|attention required! | cloudflare|pardon our interruption|robot or human?|\
    access to this page has been denied|human verification|are you a robot?|robot check|ddos-guard|\
    vercel security checkpoint|请稍候|安全验证|百度安全验证|验证码中间页|滑动验证页面|人机验证";

/// What challenges say to the visitor.
const DEMANDS: &str = "verify you are human|verify you are a human|verifying you are human|verify that you are human|\
    verify that you're human|verify you're human|confirm you are human|confirm you are a human|confirm you're human|\
    confirm that you are human|prove you are human|prove you're human|prove your humanity|you are not a robot|let us know you're human|\
    you're not a robot|you are not a bot|you're not a bot|are you a robot|checking your browser before|\
    checking if the site connection is secure|needs to review the security of your connection|\
    enable javascript and cookies to continue|unusual traffic from your|solve the challenge below|\
    complete the security check|made us think you were a bot|enter the characters you see below|\
    slide right to complete the puzzle|sorry, you have been blocked|you've been blocked by network security|\
    please enable js and disable any ad blocker|incapsula incident id|errors.edgesuite.net|\
    请完成安全验证|请完成下列验证|请完成验证|完成验证后|拖动滑块|拖动下方滑块|按住滑块|向右滑动完成|滑动完成验证|\
    请解决以下难题|请验证您是真人|确认您是真人|正在验证您是否是真人|存在异常流量|网络环境存在异常|此验证码用于确认";

/// A part of an id, a class or a frame's address, and whose widget it marks.
const WIDGETS: [(&str, &str); 18] = [
    ("challenges.cloudflare.com", "Cloudflare"),
    ("cf-turnstile", "Cloudflare Turnstile"),
    ("turnstile-widget", "Cloudflare Turnstile"),
    ("challenge-stage", "Cloudflare"),
    ("challenge-running", "Cloudflare"),
    ("cf-browser-verification", "Cloudflare"),
    ("captcha-delivery.com", "DataDome"),
    ("px-captcha", "PerimeterX"),
    ("sec-if-cpt", "Akamai"),
    ("sec-cpt-if", "Akamai"),
    ("_Incapsula_Resource", "Imperva"),
    ("g-recaptcha", "reCAPTCHA"),
    ("/recaptcha/", "reCAPTCHA"),
    ("h-captcha", "hCaptcha"),
    ("hcaptcha.com", "hCaptcha"),
    ("geetest_", "GeeTest"),
    ("nc-container", "Alibaba slider"),
    ("captcha_container", "slider"),
];

const SIGN_IN: &str = "log in|login|log on|sign in|sign-in|signin|登录|登入|ログイン|로그인|anmelden|connexion|\
    se connecter|iniciar sesión|entrar|accedi|войти";

pub fn recognise(page: &Measured) -> Option<Wall> {
    let mass = page.mass[0];
    // A frame's text is the widget's own, or content that outweighs any wall.
    let unlinked = mass.text - mass.linked;
    if unlinked > MAX_CHALLENGE_TEXT {
        return None;
    }
    let text = page.line(0).to_lowercase().replace('’', "'");
    let shown = || (0..page.dom.nodes.len()).filter(|id| page.is_shown(*id));
    let fields: Vec<NodeId> = shown().filter(|id| is_question(&page.dom[*id])).collect();
    let passwords = fields.iter().filter(|id| is_type(&page.dom[**id], "password")).count();
    if passwords > 0 {
        let signs_in =
            passwords == 1 && fields.len() <= 3 && SIGN_IN.split('|').any(|words| text.contains(words));
        return (signs_in && unlinked <= MAX_LOGIN_TEXT && mass.linked <= 2 * MAX_LOGIN_TEXT)
            .then_some(Wall::Login);
    }
    let widget = shown().find_map(|id| Some((id, widget_at(page, id)?)));
    // A field in another form than the widget's belongs to the site's frame.
    let form_of = |id: NodeId| page.dom.ancestors(id).find(|above| page.dom[*above].tag() == "form");
    let asks_more = fields.iter().any(|field| widget.is_none_or(|(id, _)| form_of(*field) == form_of(id)));
    if asks_more || mass.linked > MAX_CHALLENGE_TEXT {
        return None;
    }
    challenge_sign(page, &text, widget.map(|(_, vendor)| vendor)).map(Wall::Challenge)
}

fn challenge_sign(page: &Measured, text: &str, widget: Option<&str>) -> Option<String> {
    let title = page.dom.title.trim().trim_end_matches(['.', '…']).to_lowercase();
    let is_wall_title = format!("|{TITLES}|").contains(&format!("|{title}|"));
    // A text that quotes a demand is about challenges.
    let is_said = |demand: &&str| {
        text.find(demand).is_some_and(|at| !text[..at].ends_with(['"', '“', '‘', '\'', '「']))
    };
    let is_article = page.find(0, |id| page.dom[id].tag() == "article").is_some();
    let demand = DEMANDS.split('|').find(is_said).filter(|_| widget.is_some() || !is_article);
    match (widget, demand) {
        (Some(vendor), _)
            if demand.is_some() || is_wall_title || page.mass[0].text <= MAX_TEXT_BESIDE_WIDGET =>
        {
            Some(format!("a {vendor} check"))
        }
        (_, Some(demand)) => Some(format!("the words \"{demand}\"")),
        _ => (is_wall_title && !is_article).then(|| format!("the title \"{title}\"")),
    }
}

fn widget_at(page: &Measured, id: NodeId) -> Option<&'static str> {
    let node = &page.dom[id];
    let source = node.attribute("src").filter(|_| node.tag() == "iframe");
    // The badge of an invisible reCAPTCHA is on every page of a site.
    if !page.is_shown(id)
        || source.is_some_and(|source| source.contains("size=invisible"))
        || node.tag() == "button"
    {
        return None;
    }
    let mut names = [node.attribute("id"), node.attribute("class"), source].into_iter().flatten();
    names.find_map(|name| WIDGETS.iter().find(|(sign, _)| name.contains(sign))).map(|(_, vendor)| *vendor)
}

/// A field that asks for something other than a search or a CAPTCHA's answer.
fn is_question(node: &Node) -> bool {
    const NOT_TYPED: [&str; 8] =
        ["hidden", "submit", "button", "image", "reset", "checkbox", "radio", "search"];
    if !matches!(node.tag(), "input" | "textarea") || NOT_TYPED.iter().any(|kind| is_type(node, kind)) {
        return false;
    }
    let names = ["name", "id"].map(|name| node.attribute(name).unwrap_or_default().to_ascii_lowercase());
    !names.iter().any(|name| {
        name == "q" || ["captcha", "seccode", "search", "query"].iter().any(|it| name.contains(it))
    })
}

fn is_type(field: &Node, kind: &str) -> bool {
    field.attribute("type").is_some_and(|given| given.eq_ignore_ascii_case(kind))
}

#[cfg(test)]
mod tests {
    use crate::page::dom::testing::dom;
    use crate::page::extract::{Embeds, Style, Wall, extract};

    fn wall(html: &str) -> Option<Wall> {
        extract(&dom(html), Style::Article, &Embeds::new()).wall
    }

    #[test]
    fn challenges_are_named() {
        for (html, sign) in [
            ("<title>Just a moment...</title><h1>example.com</h1>", "the title \"just a moment\""),
            ("<p>Verify you are human by completing the action below.<div class=cf-turnstile>", "Turnstile"),
            ("<iframe src='https://geo.captcha-delivery.com/captcha/'></iframe>", "DataDome"),
            ("<p>Press & Hold to confirm you are a human (and not a bot).<div id=px-captcha>", "PerimeterX"),
            ("<h1>Access Denied</h1><p>https://errors.edgesuite.net/18.1", "edgesuite"),
            ("<p>Enter the characters you see below<input id=captchacharacters>", "enter the characters"),
            ("<p>请按住滑块，拖动到最右边", "按住滑块"),
        ] {
            let found = wall(html);
            assert!(
                matches!(&found, Some(Wall::Challenge(named)) if named.contains(sign)),
                "{html}: {found:?}"
            );
        }
    }

    #[test]
    fn pages_that_only_mention_or_use_a_captcha_are_no_walls() {
        let essay = "Sites ask you to verify you are human, and few people like it. ".repeat(30);
        for html in [
            &format!("<title>Are you a robot?</title><p>{essay}<div class=g-recaptcha>"),
            "<p>Why do sites say “verify you are human”? Because of spam.",
            "<form><input name=email><textarea></textarea>Confirm you are human<div class=g-recaptcha></div></form>",
            "<p>Coming soon<iframe src='https://www.google.com/recaptcha/api2/anchor?size=invisible'></iframe>",
            "<p>Hello<p flags=UNSEEN>Verify you are human",
            "",
        ] {
            assert_eq!(wall(html), None, "{html}");
        }
    }

    #[test]
    fn only_a_bare_sign_in_form_is_a_login_wall() {
        let form = "<form><input name=user><input type=password><button>Sign in</button></form>";
        assert_eq!(wall(form), Some(Wall::Login));
        assert_eq!(wall(&format!("{form}<p>{}", "Here is the news of the day. ".repeat(30))), None);
        assert_eq!(wall("New password<input type=password><input type=password><a href=/>Sign in</a>"), None);
    }
}
