"""Growing, storing, using and drawing trees."""
