"""The effects planted in the demo city's flows, which a sound method should find again.

Variables have the names and units of `builtenvironment`, in circles of `RADIUS` metres.
"""

RADIUS = 800.0

# A step: flows from and to a station are multiplied once it passes the threshold.
THRESHOLD_VARIABLE = "poi_commercial"
THRESHOLD = 60.0
THRESHOLD_MULTIPLIER = 1.8

# An asymmetry: mornings run from homes to work, and evenings back.
HOME_VARIABLE = "population_density"
WORK_VARIABLE = "poi_office"
# For each period and side, the power to which a variable is raised.
ELASTICITIES = {
    "am": {"origin": {HOME_VARIABLE: 0.9}, "destination": {WORK_VARIABLE: 0.6}},
    "midday": {
        "origin": {HOME_VARIABLE: 0.3, WORK_VARIABLE: 0.2},
        "destination": {HOME_VARIABLE: 0.3, WORK_VARIABLE: 0.2},
    },
    "pm": {"origin": {WORK_VARIABLE: 0.6}, "destination": {HOME_VARIABLE: 0.9}},
}
# Added before the power is taken, so that a station with none still has passengers.
FLOORS = {HOME_VARIABLE: 200.0, WORK_VARIABLE: 2.0}

# Drawn independently of everything else, and given no effect.
NO_EFFECT_VARIABLE = "bike_docks"

# Flows fall by a factor of e over this rail distance, and by this multiplier at each transfer.
DECAY_KM = 11.0
TRANSFER_MULTIPLIER = 0.7

# What no variable explains, as standard deviations of the log flow.
STATION_NOISE = 0.15
PAIR_NOISE = 0.25
