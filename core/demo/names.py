"""Station names that no real city has."""

import numpy as np

THINGS = """
Abacus Accordion Acorn Anagram Apricot Bagpipe Banjo Biscuit Bobbin Bramble Bumble Button Candle
Caramel Catkin Cobweb Comet Conker Crayon Crumpet Custard Dewdrop Domino Doodle Dormouse Dumpling
Easel Fable Fiddle Firefly Fudge Gadget Gecko Gherkin Goblet Gumdrop Haiku Hammock Hiccup Igloo
Inkwell Jigsaw Juggler Kazoo Kettle Kipper Ladle Lantern Limerick Lullaby Mango Marzipan Mitten
Muffin Narwhal Noodle Nutmeg Ocarina Origami Otter Pancake Parsnip Pickle Pretzel Puffin Quibble
Quill Radish Rhubarb Riddle Sherbet Sonnet Sprocket Tadpole Teacup Thimble Toffee Trinket Turnip
Ukulele Umbrella Velvet Waffle Walrus Whisker Wombat Yarn Yodel Zephyr Zigzag
"""
PLACES = "Cross Gate Green Hill Lane Market Park Rise Row Square Vale Yard"


def station_names(count: int, rng: np.random.Generator) -> list[str]:
    """Distinct names. Asking for more leaves the first ones as they were."""
    things, places = rng.permutation(THINGS.split()), PLACES.split()
    first_place = rng.integers(len(places), size=len(things))
    rounds_and_things = (divmod(number, len(things)) for number in range(count))
    return [
        f"{things[thing]} {places[(first_place[thing] + lap) % len(places)]}"
        for lap, thing in rounds_and_things
    ]
