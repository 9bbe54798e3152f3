"""The web application: profiles, consultations, their worker and sockets, and the admin."""
