"""What is kept between turns and across restarts."""
