"""glTF 2.0, as .gltf or .glb: the document and its arrays, its nodes, its materials and its meshes."""
