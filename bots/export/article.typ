// Lays out the Markdown syntax tree that pdf.py passes in.
#let article = json(bytes(sys.inputs.article))
#let (grey, pale) = (luma(200), luma(244))
#let fonts(latin) = if article.cjk_font == none { latin } else {
  ((name: latin, covers: "latin-in-cjk"), article.cjk_font)
}

#set document(title: article.title)
#set page(paper: "a4", margin: 2.5cm, numbering: "1")
#set text(font: fonts("Libertinus Serif"), size: 11.5pt, lang: article.language)
#set par(leading: if article.cjk_font == none { 0.7em } else { 0.9em }, spacing: 1.3em)
#set list(indent: 0.6em)
#set enum(indent: 0.6em)
#set highlight(fill: rgb("fff3a3"))
#set table(stroke: 0.5pt + grey, inset: 0.55em, fill: (_, row) => if row == 0 { pale })
#show heading: set block(above: 1.6em, below: 0.9em)
#show heading.where(level: 1): set text(size: 21pt)
#show heading.where(level: 2): set text(size: 15pt)
#show heading.where(level: 3): set text(size: 12.5pt)
#show link: set text(fill: rgb("0b57d0"))
#show raw: set text(font: fonts("DejaVu Sans Mono"))
#show raw.where(block: true): set block(fill: pale, inset: 0.9em, width: 100%)
#show quote: it => block(inset: (x: 1em, y: 0.3em), stroke: (left: 2pt + grey), it.body)

// Typst does not thicken or slant a font that has no such face.
#let cjk = regex("[\p{Han}\p{Hiragana}\p{Katakana}\p{Hangul}]+")
#let stressed(body) = {
  show cjk: underline.with(stroke: (thickness: 1pt, dash: "dotted"), offset: 0.3em, evade: false)
  emph(body)
}
#let bold(body) = {
  show cjk: set text(stroke: if article.lacks_bold { 0.025em })
  body
}

// Nor does it break a long word, which would run off the page.
#let breakable(body) = {
  show regex("[!-~]{30,}"): it => it.text.clusters().map(box).join()
  body
}

#let alignment(cell) = (
  "text-align:center": center,
  "text-align:right": right,
).at(cell.attrs.at("style", default: ""), default: start)

// A formula is (kind, text, parts), as maths.py describes it.
#show math.equation: set text(font: fonts("New Computer Modern Math"))
#let show-formula(formula) = {
  let (kind, value, children) = formula
  if kind == "table" {
    let rows = children.map(row => row.last().map(show-formula))
    return math.mat(delim: none, ..rows)
  }
  let parts = children.map(show-formula)
  let given(index) = if children.at(index) != ("row", "", ()) { parts.at(index) }
  if kind in ("variable", "operator") and value.clusters().len() == 1 { [#symbol(value)] }
  else if value != "" and kind != "accent" { math.upright(value) }
  else if kind == "fraction" { math.frac(..parts) }
  else if kind == "root" { math.root(given(1), parts.first()) }
  else if kind == "scripts" { math.attach(parts.first(), b: given(1), t: given(2)) }
  else if kind == "limits" { math.attach(math.limits(parts.first()), b: given(1), t: given(2)) }
  else if kind == "accent" { math.accent(parts.first(), value) }
  else if kind == "brackets" { math.lr(parts.sum()) }
  else { parts.sum(default: []) }
}

// An attached image has its size on a screen, unless the page is smaller. Exporting fetches
// nothing, so a frame with the description stands for any other.
#let show-image(node) = {
  if node.attrs.src in article.images {
    let (width, height) = article.images.at(node.attrs.src).map(pixels => pixels * 0.75pt)
    return box(layout(room => {
      let scale = calc.min(1, room.width / width, 20cm / height)
      image("/" + node.attrs.src, width: width * scale, alt: node.text)
    }))
  }
  let frame = box(stroke: 0.5pt + grey, fill: pale, inset: (x: 0.4em), outset: (y: 0.3em), node.text)
  if node.attrs.is_linked > 0 { frame } else { link(node.attrs.src, frame) }
}

#let show-node(node) = {
  let kind = node.type
  if kind == "text" { return breakable(node.text) }
  if kind == "image" { return show-image(node) }
  if kind == "maths" {
    return math.equation(block: node.meta.is_block, show-formula(node.meta.formula))
  }
  if kind == "footnote_ref" {
    let (number, is_first) = node.meta
    if not is_first { return super(str(number)) }
    let (first, ..rest) = article.notes.at(number - 1).children + (none,)
    let opening = if first != none { show-node(first + (tight: true)) }
    return footnote(opening + rest.filter(one => one != none).map(show-node).sum(default: []))
  }
  let parts = ()
  for child in node.children { parts.push(show-node(child)) }
  if kind in ("tr", "tbody") { return parts }
  if kind == "thead" { return table.header(..parts.flatten()) }
  if kind == "table" {
    let head = node.children.first().children.first().children
    return table(columns: head.len(), align: head.map(alignment), ..parts.flatten())
  }
  let body = parts.sum(default: [])

  if kind in ("softbreak", "hardbreak") { linebreak() }
  else if kind == "strong" { strong(bold(body)) }
  else if kind == "em" { stressed(body) }
  else if kind == "s" { strike(body) }
  else if kind == "mark" { highlight(body) }
  else if kind == "link" { link(node.attrs.href, body) }
  else if kind == "code_inline" { breakable(raw(node.text)) }
  else if kind in ("fence", "code_block") {
    breakable(raw(node.text.trim("\n", at: end), block: true))
  }
  else if kind == "heading" { heading(level: int(node.tag.last()), bold(body)) }
  else if kind == "paragraph" and not node.tight { parbreak() + body + parbreak() }
  else if kind == "blockquote" { quote(block: true, body) }
  else if kind == "bullet_list" { list(..parts) }
  else if kind == "ordered_list" { enum(start: node.attrs.at("start", default: 1), ..parts) }
  else if kind == "hr" { line(length: 100%, stroke: 0.5pt + grey) }
  else if kind == "th" { table.cell(strong(bold(body))) }
  else if kind == "td" { table.cell(body) }
  else { body }
}

#show-node(article.body)
