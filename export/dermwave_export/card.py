"""What every model card says. Training adds its data and figures."""

BASIC_CARD = {
    "use": "Screening for melanoma among moles in dermoscopy photos. A research aid, not a medical device.",
    "score": "From 0 to 1, higher for melanoma. Not a patient's risk; no verdict rules out melanoma.",
    "licence": "That of its training data.",
    "holds": (
        "Feature rows of training photos (the support vectors), and hashes of their content and public "
        "ISIC ids. It holds no photo, file name or patient id."
    ),
    "never_tested": ["dark skin", "photos without a dermatoscope", "real Raspberry Pi cameras"],
}
