def words(app):
    """What a page says, which must be no error."""
    assert not app.exception
    texts = [element.value for element in (*app.caption, *app.markdown, *app.subheader, *app.text)]
    text = " ".join(texts + [element.proto.body for element in app.get("html")])
    assert 'role="alert"' not in text
    return text
