"""A post's cover and its alt text, under the names that generators and their themes use."""

from pressonce.content.addresses import is_remote
from pressonce.content.images import Image
from pressonce.content.local_files import find_image
from pressonce.errors import InvalidInput
from pressonce.sources.entry import Entry, Origin, plain
from pressonce.sources.scalars import NOTHING

# Themes also use these for icons, colours and switches. So a value that names no image is passed
# over, where one under `featured_image` or `cover` is an error. A dot leads into a table.
_THEME_NAMES = (
    *("featureimage", "heroimage", "hero", "image", "bannerimage", "banner", "headerimage"),
    *("headerimg", "coverimg", "mainimage", "socialimage", "ogimage", "thumbnail"),
    *("thumbnailimage", "indeximg", "bannerimg", "topimg", "img", "images", "photos"),
    *("header.image", "header.overlayimage", "header.teaser"),
)
_OWN_NAMES = ("featuredimage", "coverimage", "cover")
_THEME_TABLES = ("", "extra.", "params.")  # the top level, Zola's and Hugo's
_ADDRESS_KEYS = ("image", "src", "path", "url", "feature")
_ALT_KEYS = ("alt", "alttext")
_ALT_NAMES = (
    *("featuredimagealt", "coveralt", "coverimagealt", "imagealt", "heroalt", "alttext", "alt"),
    "header.imagedescription",
)


def address_in(value: object) -> object:
    """Return the address in a table such as `{src: a.png, alt: A}`, or else the value itself."""
    if not isinstance(value, dict):
        return value
    table = {plain(name): each for name, each in value.items()}
    return next((table[key] for key in _ADDRESS_KEYS if table.get(key)), "")


def read_cover(entry: Entry, origin: Origin, given: str | None) -> Image | str | None:
    """Return the cover with its alt text: the one `given`, else the first that a theme names."""
    if given:
        name = next(name for name in _OWN_NAMES if entry.values.get(name))
        # If it cannot be used, the article says why.
        return _open(given, name, entry, origin) or given
    if entry.is_row:
        return None
    for name in (table + name for table in _THEME_TABLES for name in (*_OWN_NAMES, *_THEME_NAMES)):
        value = entry.nested(name)
        address = address_in(value[0] if isinstance(value, list) and value else value)
        if not isinstance(address, str) or address.strip() in NOTHING:
            continue
        # An icon's name, such as mdi:home, looks like a URL.
        if is_remote(address) and "/" not in address:
            continue
        cover = _open(address.strip(), name, entry, origin)
        if cover:
            entry.also_read.add(name)
            return cover
    return None


def _open(address: str, name: str, entry: Entry, origin: Origin) -> Image | str | None:
    if is_remote(address):
        return address
    alt_names = [*(f"{name}.{key}" for key in _ALT_KEYS), f"{name}alt", *_ALT_NAMES]
    alts = {each: entry.nested(each) for each in alt_names}
    alt_name = next((each for each, alt in alts.items() if alt and isinstance(alt, str)), "")
    alt = str(alts.get(alt_name, "")).strip()
    # Obsidian writes [[a.png]], and themes put the site's root before an address that has none.
    address = address.removeprefix("!").removeprefix("[[").removesuffix("]]")
    for place in (address, f"/{address}"):
        try:
            image = find_image(place, origin.folder, alt)
        except InvalidInput:
            continue
        entry.also_read.add(alt_name)
        return image
    return None
