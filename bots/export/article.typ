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

#let show-node(node) = {
  let kind = node.type
  if kind == "text" { return breakable(node.text) }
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
