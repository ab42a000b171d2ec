from huoji.knowledge_base.readers import read_document


def read(name, content):
    return read_document(name, content if isinstance(content, bytes) else content.encode())


def sections(name, content):
    """Each passage's first question or nearest heading, and its text."""
    passages = read(name, content).passages
    return [((each.phrasings or each.headings[::-1] or [""])[0], each.text) for each in passages]


def text_of(name, content):
    return "\n".join(text for _, text in sections(name, content))
