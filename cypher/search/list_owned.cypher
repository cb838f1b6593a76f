// Returns user, label and key of the documents of $listings that one of $users owns.
MATCH (document:Entry)
USING INDEX SEEK document:Entry(listing)
WHERE document.listing IN $listings
UNWIND [owner IN document.owners WHERE owner IN $users] AS owner
RETURN owner, document.label, document.key
