# British English.
extends: en
homographs: en-gb
