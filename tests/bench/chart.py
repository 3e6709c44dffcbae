"""One panel for each model: spfast, the fastest peer and the two usual libraries, on each text."""

from html import escape

SERIES = {
    "spfast": "#1565c0",
    "fastest peer": "#e08a1e",
    "sentencepiece": "#6b7785",
    "tokenizers-0.23": "#b4bcc6",
}
COLUMNS, PANEL_WIDTH, LABEL_WIDTH, BAR_ROOM, BAR_HEIGHT, TOP = 2, 460, 96, 230, 13, 64
GROUP_HEIGHT = len(SERIES) * BAR_HEIGHT + 10


def text(x, y, words, attributes=""):
    return f'<text x="{x:.0f}" y="{y:.0f}" {attributes}>{escape(words)}</text>'


def box(x, y, width, height, colour):
    return f'<rect x="{x:.0f}" y="{y:.0f}" width="{width:.1f}" height="{height}" fill="{colour}"/>'


def group(x, y, name, cell, scale):
    yield text(x + LABEL_WIDTH - 8, y + GROUP_HEIGHT / 2, name, 'text-anchor="end" font-size="12"')
    fastest = max(set(cell) - {"spfast"}, key=cell.get, default=None)
    for row, (series, colour) in enumerate(SERIES.items()):
        peer = fastest if series == "fastest peer" else series
        if peer in cell:
            speed, marks = cell[peer]
            label = f"{speed:.0f}" if speed >= 10 else f"{speed:.1f}"
            label += "†" * ("†" in marks) + (f" {peer}" if series == "fastest peer" else "")
            top = y + row * BAR_HEIGHT
            yield box(x + LABEL_WIDTH, top, speed * scale, BAR_HEIGHT - 2, colour)
            yield text(x + LABEL_WIDTH + speed * scale + 4, top + BAR_HEIGHT - 4, label)


def draw(speeds):
    """`speeds` is {(model, text): {peer: (MB/s, marks)}}."""
    models, texts = (list(dict.fromkeys(key[part] for key in speeds)) for part in (0, 1))
    scale = BAR_ROOM / max(speed for cell in speeds.values() for speed, _ in cell.values())
    panel_height = 26 + len(texts) * GROUP_HEIGHT
    width, height = COLUMNS * PANEL_WIDTH, TOP + -(-len(models) // COLUMNS) * panel_height
    shapes = [
        box(0, 0, width, height, "#fff"),
        text(16, 24, "Encoding on one thread, first pass, in MB/s", 'font-size="16"'),
    ]
    for index, (series, colour) in enumerate(SERIES.items()):
        shapes += [
            box(16 + index * 130, 37, 11, 11, colour),
            text(32 + index * 130, 47, series, 'font-size="12"'),
        ]
    shapes.append(text(16 + len(SERIES) * 130, 47, "† ids differ from sentencepiece's", 'font-size="12"'))
    for index, model in enumerate(models):
        x, y = index % COLUMNS * PANEL_WIDTH, TOP + index // COLUMNS * panel_height
        shapes.append(text(x + LABEL_WIDTH, y + 14, model, 'font-size="13" font-weight="bold"'))
        for row, name in enumerate(texts):
            shapes += group(x, y + 22 + row * GROUP_HEIGHT, name, speeds.get((model, name), {}), scale)
    style = 'font-family="sans-serif" font-size="10" fill="#1c2128"'
    head = f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {width} {height}" width="{width}" {style}>'
    return "\n".join([head, *shapes, "</svg>\n"])
