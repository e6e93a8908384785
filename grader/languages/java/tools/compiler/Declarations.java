package rungrader;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import javax.lang.model.element.Element;
import javax.lang.model.element.ElementKind;
import javax.lang.model.element.ExecutableElement;
import javax.lang.model.element.Modifier;
import javax.lang.model.element.Parameterizable;
import javax.lang.model.element.TypeElement;
import javax.lang.model.element.TypeParameterElement;

/** Formats the heading of a class, a method or a field as a student would write it. */
final class Declarations {
    private static final List<Modifier> SHOWN_MODIFIERS =
            List.of(Modifier.PUBLIC, Modifier.PROTECTED, Modifier.PRIVATE, Modifier.STATIC, Modifier.NATIVE);
    private static final Pattern PACKAGE_PART = Pattern.compile("\\b[a-z]\\w*\\.(?=\\w)");

    private Declarations() {}

    /** Returns the heading with its modifiers, and without package names. */
    static String of(Element element) {
        if (element.getKind() == ElementKind.ENUM_CONSTANT) {
            return element.toString();
        }
        List<String> words = new ArrayList<>();
        for (Modifier modifier : SHOWN_MODIFIERS) {
            if (element.getModifiers().contains(modifier)) {
                words.add(modifier.toString());
            }
        }
        if (element instanceof TypeElement) {
            words.add(ofClass((TypeElement) element));
        } else if (element instanceof ExecutableElement) {
            words.add(ofMethod((ExecutableElement) element));
        } else {
            words.add(ofVariable(element));
        }
        return PACKAGE_PART.matcher(String.join(" ", words)).replaceAll("").replace(", ", ",").replace(",", ", ");
    }

    private static String ofClass(TypeElement type) {
        String kind = type.getKind().name().toLowerCase(java.util.Locale.ROOT);
        String text = kind + " " + type.getSimpleName() + ofTypeParameters(type, "");
        if (type.getKind() == ElementKind.CLASS && !type.getSuperclass().toString().equals("java.lang.Object")) {
            text += " extends " + type.getSuperclass();
        }
        String keyword = type.getKind().isInterface() ? " extends " : " implements ";
        return text + listed(keyword, type.getInterfaces(), Object::toString, "");
    }

    private static String ofMethod(ExecutableElement method) {
        String name = method.getReturnType() + " " + method.getSimpleName();
        if (method.getKind() == ElementKind.CONSTRUCTOR) {
            name = method.getEnclosingElement().getSimpleName().toString();
        }
        String parameters = listed("", method.getParameters(), Declarations::ofVariable, "");
        return ofTypeParameters(method, " ") + name + "(" + parameters + ")"
                + listed(" throws ", method.getThrownTypes(), Object::toString, "");
    }

    /** Returns a text like `<K, V extends Number>` and then `after`, or "" for what is not generic. */
    private static String ofTypeParameters(Parameterizable generic, String after) {
        return listed("<", generic.getTypeParameters(), Declarations::ofTypeParameter, ">" + after);
    }

    private static String ofTypeParameter(TypeParameterElement type) {
        String bounds = type.getBounds().stream().map(Object::toString).collect(Collectors.joining(" & "));
        return bounds.isEmpty() || bounds.equals("java.lang.Object") ? type.toString() : type + " extends " + bounds;
    }

    private static String ofVariable(Element variable) {
        return variable.asType() + " " + variable.getSimpleName();
    }

    /** Joins the items with commas between `before` and `after`. Returns "" if there are none. */
    private static <T> String listed(String before, List<T> items, Function<T, String> show, String after) {
        return items.isEmpty() ? "" : items.stream().map(show).collect(Collectors.joining(", ", before, after));
    }
}
