"""Drawing shapes and the user's meshes."""
