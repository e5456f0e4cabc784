"""This package holds what finding, building, versioning and trying out a bot all rely on."""
