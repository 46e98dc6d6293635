"""Words that may stand beside a diagnosis without changing it. Any other word makes a label unknown."""

FEATURES = """
    atypia dysplasia ulceration ulcerated regression mitosis mitoses mitotic invasion invasive margin margins
    satellites microsatellites inflammation pigmentation pigmented excised specified
"""
"""What a report finds or does not find in a lesion: "no ulceration" denies no diagnosis."""

_TYPES = """
    acquired acral agminated amelanotic ancient atypical balloon basosquamous blue cell cellular cherry
    capillary clark clonal combined common compound congenital cutaneous deep dermal desmoplastic
    differentiated dysplastic early epidermal epidermoid epithelioid flat halo hyperkeratotic hypertrophic
    hypomelanotic infiltrating infiltrative inflamed ink insitu intradermal intraepidermal irritated
    junctional keratinising keratinizing lentiginous lichenoid macular melanocytic metastasis metastatic
    meyerson micronodular miescher morpheaform morpheic mucosal multifocal nevocellular nevocytic nevoid
    nodular nodulocystic papillomatous penetrating persistent pilar polypoid primary recurrent reed regressed
    regressing reticulated sclerosing senile simple simplex situ solar spindle spitzoid spot spreading
    subungual superficial sutton traumatised traumatized unna verrucous viral vulgaris
"""
_GRADES = """
    architectural breslow clear complete completely confirmed cytologic cytological depth diagnosis disorder
    excision focal free fully grade growth high histologically histology incompletely index involved less
    level low mild mildly moderate moderately more nos partial pattern phase poorly present proven radial rate
    severe severely stage subtype than thick thickness thin type unspecified variant vertical well
    biopsy punch shave i ii iii iv v ia ib iia iib iic
"""
_SITES = """
    abdomen ankle anterior arm back breast buttock calf cheek chest chin ear elbow extremity eyelid face
    finger flank foot forearm forehead hand head heel knee left leg limb lip lower mid nail neck nose palm
    posterior right scalp shin shoulder site sole special temple thigh toe torso trunk upper wrist
"""
_FILLERS = """
    a an and arising associated at developing ex existing from in lesion lesions of on or pre preexisting
    skin the to with within image images photo photos
"""

QUALIFIERS = frozenset((FEATURES + _TYPES + _GRADES + _SITES + _FILLERS).split())
