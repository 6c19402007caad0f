# Completion for plssvm_c's programs. Their flags come from their own --help.
_plssvm_c() {
    local program=$1 word=$2 flag=$3 choices
    case $program:$flag in
    *svm-bench:--backend*) choices='openmp cuda hip' ;;
    *svm-bench:--kernel*) choices='linear polynomial rbf exponential matern32 matern52' ;;
    *svm-bench:--precision*) choices='float double' ;;
    *:--backend) choices='auto openmp cuda hip' ;;
    *:--precision) choices='auto float double' ;;
    *:--tile) choices='auto portable' ;;
    *:--verify) choices='sample full' ;;
    *:--simd) choices='auto baseline avx2 avx512' ;;
    *:--kernel | *:-t)
        choices='linear polynomial rbf sigmoid precomputed laplacian chi-squared'
        choices+=' exponential matern32 matern52'
        ;;
    *:--gamma | *:-g) choices='auto scale' ;;
    *:--scale) choices='none standard range' ;;
    *:--metric) choices='accuracy balanced-accuracy auc squared-error absolute-error' ;;
    *:--classification) choices='oao oaa' ;;
    *:--optimizer) choices='adam sgd momentum nesterov adagrad rmsprop adadelta' ;;
    *:--workload*) choices='matrix form stored recomputed training prediction network' ;;
    *)
        [[ $word == -* ]] || return 0 # the shell offers files
        choices=$("${program/#\~/$HOME}" --help 2>/dev/null |
            sed -nE 's/^  (-[^ ,]+(, -[^ ,]+)*).*/\1/p' | tr -d ,)
        ;;
    esac
    mapfile -t COMPREPLY < <(compgen -W "$choices" -- "$word")
}

complete -o default -F _plssvm_c svm-train svm-predict svm-scale svm-tune svm-bench nn-train nn-predict
