"""What the scripted model says: a module for each stage, with a method for each step."""
