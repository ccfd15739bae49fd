import re
import unicodedata


def name_words(name: str) -> frozenset[str]:
    """The same for any order of the words, letter case, accents and punctuation."""
    plain = re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFKD", name)).casefold()
    return frozenset(re.findall(r"\w+", plain) or plain.split())
