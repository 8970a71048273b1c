"""From a job to its one post: the rules, and the loop that carries them out."""
