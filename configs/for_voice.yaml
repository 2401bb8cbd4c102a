# Laid over `small` for a corpus that is for a voice, unless the run is given a length. The teacher costs a CPU
# several times what the student does, so it reads only the first steps' sentences, and its targets are used again.
steps: 900
batch: {repeat_after: 128}
validation: {every: 900}
