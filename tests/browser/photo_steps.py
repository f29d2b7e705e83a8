import os
from functools import cache

from PIL import Image, ImageChops
from playwright.sync_api import expect

from records.models import Photo, Record, Type
from tests.browser.steps import fill, ready, save
from tests.pictures import encoded, opened, picture

COLOURS = {"red": (255, 0, 0), "lime": (0, 255, 0), "blue": (0, 0, 255), "yellow": (255, 255, 0)}


def form_with_camera(visit, person, asked="optional", **options):
    Type.objects.filter(code="milk").update(photo=asked)
    page = ready(visit(person, "/records/new/", **options))
    page.select_option("#type", "milk")
    expect(page.get_by_role("button", name="Take a photo", exact=True)).to_be_visible()
    return page


@cache
def from_a_camera():
    """Megabytes of grain, lying on its side. Upright, it is red at the top."""
    grain = Image.frombytes("RGB", (750, 500), os.urandom(750 * 500 * 3)).resize((3000, 2000))
    image = ImageChops.blend(grain, Image.new("RGB", grain.size, "grey"), 0.4)
    image.paste("red", (0, 0, 500, 2000))
    exif = Image.Exif()
    exif[0x0112] = 6
    return encoded(image, quality=95, exif=exif)


def choose(page, data):
    file = {"name": "photo.jpg", "mimeType": "image/jpeg", "buffer": data}
    page.locator(".camera input[capture]").set_input_files(file)


def preview(page):
    return page.get_by_alt_text("The photo of this collection")


def take(page, colour):
    choose(page, picture(colour))
    expect(preview(page)).to_be_visible()


def record_with(page, quantity, colour):
    fill(page, quantity)
    take(page, colour)
    save(page)
    expect(page.locator("#quantity")).to_have_value("")


def photo_state(page):
    return page.locator("#outcome [data-photo]")


def photos_waiting(page, count, **options):
    expect(page.locator("#queue")).to_have_attribute("data-photos", str(count), **options)


def is_upload(method, path):
    return method == "PUT" and path.startswith("/phone/photo?")


def colour_of(data):
    pixel = opened(bytes(data)).getpixel((5, 5))
    return next(name for name, rgb in COLOURS.items() if rgb == tuple(255 * (part > 127) for part in pixel))


def album():
    """Each record's quantity, and the colour of its photo."""
    photos = {photo.id: colour_of(photo.image) for photo in Photo.objects.all()}
    return {record.quantity // 1000: photos.get(record.id) for record in Record.objects.all()}
