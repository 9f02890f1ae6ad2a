"""The probe of the Ethos-U55 and the Ethos-U65."""
