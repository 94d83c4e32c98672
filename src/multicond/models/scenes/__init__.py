"""A topic model of images in which the scene, or class, sets the topics' prior."""
