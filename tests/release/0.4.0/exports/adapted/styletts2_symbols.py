"""The symbol table that this encoder was trained with, in the form that StyleTTS2 uses."""

symbols = ['$', ';', ':', ',', '.', '!', '?', '<unused 7>', '<unused 8>', '\u2014', '\u2026', '"', '(', ')', '\u201c', '\u201d', ' ', '\u0303', '\u02a3', '\u02a5', '\u02a6', '\u02a8', '\u1d5d', '\uab67', 'A', 'I', '<unused 26>', '<unused 27>', '<unused 28>', '<unused 29>', '<unused 30>', 'O', '<unused 32>', 'Q', '<unused 34>', 'S', 'T', '<unused 37>', '<unused 38>', 'W', '<unused 40>', 'Y', '\u1d4a', 'a', 'b', 'c', 'd', 'e', 'f', '<unused 49>', 'h', 'i', 'j', 'k', 'l', 'm', 'n', 'o', 'p', 'q', 'r', 's', 't', 'u', 'v', 'w', 'x', 'y', 'z', '\u0251', '\u0250', '\u0252', '\xe6', '<unused 73>', '<unused 74>', '\u03b2', '\u0254', '\u0255', '\xe7', '<unused 79>', '\u0256', '\xf0', '\u02a4', '\u0259', '<unused 84>', '\u025a', '\u025b', '\u025c', '<unused 88>', '<unused 89>', '\u025f', '<unused 91>', '\u0261', '<unused 93>', '<unused 94>', '<unused 95>', '<unused 96>', '<unused 97>', '<unused 98>', '\u0265', '<unused 100>', '\u0268', '\u026a', '\u029d', '<unused 104>', '<unused 105>', '<unused 106>', '<unused 107>', '<unused 108>', '<unused 109>', '\u026f', '\u0270', '\u014b', '\u0273', '\u0272', '\u0274', '\xf8', '<unused 117>', '\u0278', '\u03b8', '\u0153', '<unused 121>', '<unused 122>', '\u0279', '<unused 124>', '\u027e', '\u027b', '<unused 127>', '\u0281', '\u027d', '\u0282', '\u0283', '\u0288', '\u02a7', '<unused 134>', '\u028a', '\u028b', '<unused 137>', '\u028c', '\u0263', '\u0264', '<unused 141>', '\u03c7', '\u028e', '<unused 144>', '<unused 145>', '<unused 146>', '\u0292', '\u0294', '<unused 149>', '<unused 150>', '<unused 151>', '<unused 152>', '<unused 153>', '<unused 154>', '<unused 155>', '\u02c8', '\u02cc', '\u02d0', '<unused 159>', '<unused 160>', '<unused 161>', '\u02b0', '<unused 163>', '\u02b2', '<unused 165>', '<unused 166>', '<unused 167>', '<unused 168>', '\u2193', '<unused 170>', '\u2192', '\u2197', '\u2198', '<unused 174>', '<unused 175>', '<unused 176>', '\u1d7b']
dicts = {symbol: index for index, symbol in enumerate(symbols)}


class TextCleaner:
    def __init__(self, dummy=None):
        self.word_index_dictionary = dicts

    def __call__(self, text):
        return [dicts[symbol] for symbol in text if symbol in dicts]
