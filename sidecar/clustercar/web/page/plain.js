// A stored text without its tags and entities. It is never parsed as HTML.

const SIGNS = {
  amp: "&", lt: "<", gt: ">", quot: '"', apos: "'", nbsp: " ", shy: "", ndash: "–", mdash: "—", hellip: "…",
  lsquo: "‘", rsquo: "’", ldquo: "“", rdquo: "”", bdquo: "„", laquo: "«", raquo: "»", bull: "•", middot: "·",
  copy: "©", reg: "®", trade: "™", deg: "°", times: "×", plusmn: "±", micro: "µ", sup2: "²", frac12: "½",
  euro: "€", pound: "£", yen: "¥", cent: "¢", sect: "§", szlig: "ß", aelig: "æ", AElig: "Æ", oslash: "ø", Oslash: "Ø",
};
const ACCENTS = { grave: "\u0300", acute: "\u0301", circ: "\u0302", tilde: "\u0303", uml: "\u0308", ring: "\u030a", caron: "\u030c", cedil: "\u0327" };
// Feeds often escape text that was escaped already.
const ENTITY = /&(?:amp;)*(?:#(\d{1,7}|x[\da-f]{1,6});|(\w{2,8});)|&(?:amp;)+/gi;
// "List<T>" and "the <script> tag" are text.
const SURELY_MARKUP = /<\/[a-z][\w:.-]*\s*>|<[bh]r\s*\/?>|<[a-z]+\s[^<>=]*=[^<>]*>|-->/i;
const HIDDEN = /<!--[^]*?(?:-->|$)|<(script|style)\b[^<>]*>[^]*?(?:<\/\1\s*>|$)/gi;
const INLINE = /<\/?(?:a|abbr|b|big|code|em|font|i|mark|s|small|span|strong|sub|sup|u|wbr)(?:\s[^<>]*)?\/?>/gi;
const TAG = /<[/!?]?[a-z][\w:.-]*(?:\s[^<>]*)?\/?>/gi;

function unescaped(whole, code, name) {
  if (code) {
    const point = Number(code.replace(/^x/i, "0x"));
    return point > 0 && point <= 0x10ffff ? String.fromCodePoint(point) : whole;
  }
  if (!name) return "&";
  if (Object.hasOwn(SIGNS, name)) return SIGNS[name];
  return Object.hasOwn(ACCENTS, name.slice(1)) ? (name[0] + ACCENTS[name.slice(1)]).normalize() : `&${name};`;
}

export function plain(text) {
  const read = text.replace(ENTITY, unescaped);
  const bare = SURELY_MARKUP.test(read) ? read.replace(INLINE, "").replace(HIDDEN, " ").replace(TAG, " ") : read;
  return bare.replace(/\s+/g, " ").trim();
}
