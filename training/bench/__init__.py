"""Times the council, and checks that its speed costs no quality."""
