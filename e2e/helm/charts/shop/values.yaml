# The simulated node crashes an image with "broken" in its name.
tag: "1"
migration: ok
smoke: ok
test: ok
legacy: true
nodePort: null
