"""The handout: its generated blocks, and the page that is made from it."""
