MOST_BYTES = 10 * 2**20
MOST_PIXELS = 50_400_000  # A camera of 50 megapixels gives up to 8192 by 6144.
LONGEST_SIDE = 1600  # Of what is kept.
THUMBNAIL_SIDE = 240
MOST_SECONDS = 30
MOST_MEMORY = 1200 * 2**20  # The largest WebP is held four times over as it is decoded.
