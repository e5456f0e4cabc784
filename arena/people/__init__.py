"""A class of people: their roster, what they handed in, whose each piece of work is, and the gradebook."""
