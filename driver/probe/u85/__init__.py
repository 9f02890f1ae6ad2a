"""The probe of the Ethos-U85."""
