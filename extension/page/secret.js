// The one test of whether a field holds a secret. Its value then never leaves the page.
// `base/secrets` decides the same for the names in addresses and data.

/** What names, labels and placeholders call a secret, with the words of a name set apart. */
var SECRET_WORDS = new RegExp(
  String.raw`pass ?(word|code|phrase|wort)|passwd|pwd|^(user |new |old |confirm )?(pass|pw)$|secret( key| token| phrase| code| value)?$|\bpin( number| code)?$|\botp\b
  |one.time.(code|pass)|\bcv[vc]|security code|card.?(number|no\b|num\b)|\bcc.(number|csc)|(api|private|access).?(key|token)
  |(seed|recovery) phrase|kennwort|mot de passe|contraseña|\bsenha|wachtwoord|hasło|lösenord|salasana|şifre|пароль
  |密码|密碼|口令|密钥|パスワード|暗証番号|비밀번호|mật khẩu|kata sandi|รหัสผ่าน|كلمة المرور|पासवर्ड`.replace(
    /\n\s*/g,
    "",
  ),
  "i",
);
/** A field that is about a password, and does not hold one. */
var ABOUT_SECRETS =
  /hint|search|filter|e.?mail|user ?name|length|postal|\bzip|question|(key|token|secret) (name|id)|提示|搜索/i;
/** The hidden fields and `meta` tags whose value lets a request pass for the user's. */
var TOKEN_NAMES = /token|[cx]srf|nonce|session|auth(?!or\b)/i;
/** A longer text is a sentence, which may mention a password in passing. */
var LONGEST_LABEL = 60;
/** A shorter password may well be an ordinary word of the page. */
var SHORTEST_KNOWN = 6;

/**
 * The fields that were password fields once, and what those held. A "show password" button changes
 * a field's type, or puts another element in its place.
 * @type {{fields: WeakSet<Element>, values: Set<string>}}
 */
var passwords = passwords ?? { fields: new WeakSet(), values: new Set() };

/** @param {HTMLInputElement | HTMLTextAreaElement} field */
function isSecret(field) {
  if (field.type === "password") passwords.fields.add(field);
  if (passwords.fields.has(field)) {
    if (field.value.length >= SHORTEST_KNOWN) passwords.values.add(field.value);
    return true;
  }
  if (!/^(text|textarea|tel|number|search|hidden)$/.test(field.type) || field.value === "") return false;
  if (passwords.values.has(field.value) || /password|one-time-code|cc-(number|csc)/.test(field.autocomplete))
    return true;
  if (field.type === "hidden")
    return [field.name, field.id].some((name) => namesSecret(name) || TOKEN_NAMES.test(name));
  if (getComputedStyle(field).getPropertyValue("-webkit-text-security") !== "none") return true;
  const labels = labelTexts(field);
  const own = [field.name, field.id, field.placeholder, field.title, ...labels];
  if (own.some(namesSecret)) return true;
  return !labels.length && !own.some((text) => ABOUT_SECRETS.test(text)) && textsAround(field).some(namesSecret);
}

/** @param {string} text */
function namesSecret(text) {
  const words = text
    .replace(/([a-z])([A-Z])/g, "$1 $2")
    .replace(/[\s_\d[\]:*]+/g, " ")
    .trim();
  return (
    words.length <= LONGEST_LABEL &&
    SECRET_WORDS.test(words) &&
    !ABOUT_SECRETS.test(words) &&
    !/forgot|忘记/i.test(words)
  );
}

/** @param {Node} node @returns {string[]} */
function textsIn(node) {
  if (node instanceof Text) return node.data.trim() ? [node.data] : [];
  if (!(node instanceof Element) || /^(textarea|select|script|style|form)$/.test(tagOf(node))) return [];
  return [attributeOf(node, "aria-label"), attributeOf(node, "title"), ...[...node.childNodes].flatMap(textsIn)];
}

/** @param {HTMLInputElement | HTMLTextAreaElement} field */
function labelTexts(field) {
  const tree = /** @type {Document | ShadowRoot} */ (field.getRootNode());
  const referred = (field.ariaLabelledByElements ?? []).concat(
    field.closest("label") ?? [],
    field.id ? (tree.querySelector(`label[for="${CSS.escape(field.id)}"]`) ?? []) : [],
  );
  const host = tree instanceof ShadowRoot ? attributeOf(tree.host, "label") : "";
  return [attributeOf(field, "aria-label"), host, ...referred.flatMap(textsIn)].filter(Boolean);
}

/** The texts of the small box that holds this field and no other. @param {Element} field */
function textsAround(field) {
  let box = field;
  for (let up = box.parentElement, level = 0; up && level < 3; up = up.parentElement, level++) {
    if (up instanceof HTMLFormElement || up.childElementCount > 4 || up === document.body) break;
    if ((up.textContent ?? "").trim().length > 2 * LONGEST_LABEL) break;
    if (up.querySelectorAll("input:not([type=hidden],[type=checkbox]),textarea,h1,h2").length > 1) break;
    box = up;
  }
  const beside = field.previousSibling?.textContent?.trim() ? field.previousSibling : field.previousElementSibling;
  return box !== field ? textsIn(box) : beside instanceof Text || beside?.nodeName === "LABEL" ? textsIn(beside) : [];
}

/** Learns the passwords of a document before any text is taken from it. */
function learnPasswords() {
  for (const field of document.querySelectorAll("input"))
    if (field.type === "password" || passwords.fields.has(field)) isSecret(field);
}

/** Some pages show a password as text of its own. @param {string} text */
function withoutPassword(text) {
  return passwords.values.size && passwords.values.has(text.trim()) ? "[masked]" : text;
}

/** The document's HTML without its secrets. Frameworks mirror a field's value into its markup. @param {string} html */
function withoutSecrets(html) {
  learnPasswords();
  for (const element of document.querySelectorAll("input[value], textarea, meta[name][content]")) {
    const isField = element instanceof HTMLInputElement || element instanceof HTMLTextAreaElement;
    const isToken = /token$|^_?[cx]srf$/i.test(attributeOf(element, "name"));
    if (!(isField ? isSecret(element) : isToken)) continue;
    const blank = /** @type {Element} */ (element.cloneNode());
    blank.removeAttribute(isField ? "value" : "content");
    html = html.replace(element.outerHTML, () => blank.outerHTML);
  }
  const escaper = document.createElement("p");
  for (const value of passwords.values) {
    escaper.textContent = value;
    const text = escaper.innerHTML;
    html = html.replaceAll(`>${text}<`, ">[masked]<").replaceAll(`value="${text.replaceAll('"', "&quot;")}"`, "");
  }
  return html;
}
