package rungrader;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Reads and writes JSON. It does not validate, as it reads only what the grader has written. */
final class Json {
    private final String text;
    private int position;

    private Json(String text) {
        this.text = text;
    }

    @SuppressWarnings("unchecked")
    static Map<String, Object> read(String text) {
        return (Map<String, Object>) new Json(text).value();
    }

    /** Returns the member of a JSON object that is a list of strings. */
    @SuppressWarnings("unchecked")
    static List<String> strings(Map<?, ?> object, String key) {
        return (List<String>) object.get(key);
    }

    /** Returns an ordered map of alternating keys and values, which may be null. */
    static Map<String, Object> object(Object... keysAndValues) {
        Map<String, Object> map = new LinkedHashMap<>();
        for (int i = 0; i < keysAndValues.length; i += 2) {
            map.put((String) keysAndValues[i], keysAndValues[i + 1]);
        }
        return map;
    }

    /** Skips separators, and returns the next character without consuming it. */
    private char peek() {
        while (" ,:".indexOf(text.charAt(position)) >= 0) {
            position++;
        }
        return text.charAt(position);
    }

    /** Reads the next value: a string, list, map, boolean, Long, Double or null. */
    private Object value() {
        char first = peek();
        if (first == '"') {
            return string();
        }
        if (first == '[') {
            List<Object> items = new ArrayList<>();
            for (position++; peek() != ']'; ) {
                items.add(value());
            }
            position++;
            return items;
        }
        if (first == '{') {
            Map<String, Object> members = new LinkedHashMap<>();
            for (position++; peek() != '}'; ) {
                members.put(string(), value());
            }
            position++;
            return members;
        }
        int start = position;
        while (",]}".indexOf(text.charAt(position)) < 0) {
            position++;
        }
        String word = text.substring(start, position);
        if (Character.isLetter(first)) {
            return first == 'n' ? null : Boolean.valueOf(word);
        }
        return word.contains(".") || word.contains("e") ? (Object) Double.valueOf(word) : (Object) Long.valueOf(word);
    }

    /** Reads the string that starts at the current quote, and undoes its escapes. */
    private String string() {
        StringBuilder result = new StringBuilder();
        for (position++; text.charAt(position) != '"'; position++) {
            char c = text.charAt(position);
            if (c == '\\' && text.charAt(++position) == 'u') {
                c = (char) Integer.parseInt(text.substring(position + 1, position + 5), 16);
                position += 4;
            } else if (c == '\\') {
                c = "\b\f\n\r\t\"\\".charAt("bfnrt\"\\".indexOf(text.charAt(position)));
            }
            result.append(c);
        }
        position++;
        return result.toString();
    }

    static String write(Object value) {
        StringBuilder out = new StringBuilder();
        write(value, out);
        return out.toString();
    }

    /** Appends a value as JSON, in ASCII. */
    private static void write(Object value, StringBuilder out) {
        String separator = "";
        if (value instanceof String) {
            out.append('"');
            for (char c : ((String) value).toCharArray()) {
                if (c < ' ' || c > '~' || c == '"' || c == '\\') {
                    out.append("\\u").append(Integer.toHexString(0x10000 | c), 1, 5);
                } else {
                    out.append(c);
                }
            }
            out.append('"');
        } else if (value instanceof Map) {
            out.append('{');
            for (Map.Entry<?, ?> member : ((Map<?, ?>) value).entrySet()) {
                write(member.getKey(), out.append(separator));
                write(member.getValue(), out.append(':'));
                separator = ",";
            }
            out.append('}');
        } else if (value instanceof Iterable) {
            out.append('[');
            for (Object item : (Iterable<?>) value) {
                write(item, out.append(separator));
                separator = ",";
            }
            out.append(']');
        } else {
            out.append(value);
        }
    }
}
