"""The notice addresses that the console takes. Others can make Apprise read files or use the desktop."""

from urllib.parse import unquote, urlsplit

_SCHEMES = ("wecombot", "dingtalk", "feishu", "lark", "bark", "barks", "schan", "mailto", "mailtos", "https")
_PARAMETERS = ("key", "to", "from", "name", "user", "pass", "smtp", "mode", "secret", "token")


def is_plain_notice_address(url: str) -> bool:
    scheme, _, _ = url.partition("://")
    try:
        urlsplit(url)
    except ValueError:
        return False
    # Apprise also takes ";" between parameters, and reads past a "#".
    pairs = unquote(url).partition("?")[2].replace(";", "&").replace("?", "&").split("&")
    return scheme.lower() in _SCHEMES and all(each.partition("=")[0] in _PARAMETERS for each in pairs if each)
