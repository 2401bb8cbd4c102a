# Greek. CLDR gives "thousands" two accents.
reading:
  noun_genders: el
  agreeing: {masculine: masculine, feminine: feminine}
  respell:
    - {match: χίλιάδες, say: χιλιάδες}
  words: {range: έως}
end_sections: [Παραπομπές, Εξωτερικοί σύνδεσμοι, Δείτε επίσης]
